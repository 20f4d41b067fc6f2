#include "libbdgraph/io/graph_xml.hpp"

#include <expat.h>

#include "libbdgraph/io/row_format.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

bool is_well_formed(const std::string& xml) {
  const std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser(XML_ParserCreate("UTF-8"),
                                                                       XML_ParserFree);
  return XML_Parse(parser.get(), xml.data(), static_cast<int>(xml.size()), 1) == XML_STATUS_OK;
}

}  // namespace

XmlWriter::XmlWriter(ResultFile& file, bool is_gexf, IdKind ids, bool is_directed, bool is_weighted)
    : file_(file),
      is_gexf_(is_gexf),
      ids_(ids),
      is_weighted_(is_weighted),
      text_("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n") {
  const std::string kind = is_directed ? "directed" : "undirected";
  if (is_gexf) {
    text_ += "<gexf xmlns=\"http://www.gexf.net/1.2draft\" version=\"1.2\">\n<graph defaultedgetype=\"" +
             kind + "\">\n<nodes>\n";
    return;
  }
  text_ += "<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n";
  if (is_weighted) text_ += "<key id=\"weight\" for=\"edge\" attr.name=\"weight\" attr.type=\"double\"/>\n";
  text_ += "<graph edgedefault=\"" + kind + "\">\n";
}

// A parser would turn a tab or a line end in an attribute into a space.
void XmlWriter::append(Id id) {
  text_ += '"';
  if (ids_ != IdKind::kName) append_id(id, ids_, text_);
  for (const char c : id.name) {
    std::string_view("<>&\"\t\r\n").find(c) == std::string_view::npos
        ? text_ += c
        : text_ += "&#" + std::to_string(c) + ";";
  }
  text_ += '"';
}

void XmlWriter::end_element(const char* text) {
  text_ += text;
  if (text_.size() < kMiB) return;
  file_.append(contents_of(text_));
  text_.clear();
}

void XmlWriter::vertex(Id id) {
  const size_t start = text_.size();
  text_ += "<node id=";
  append(id);
  const bool is_plain = std::ranges::all_of(id.name, [](char c) { return c >= ' ' && c <= '~'; });
  if (!is_plain && !is_well_formed(text_.substr(start) + "/>"))
    throw Error("XML cannot hold the id " + in_quotes(id.name) +
                ", which has a control character or is not UTF-8; write CSV");
  if (is_gexf_) text_ += " label=", append(id);
  end_element("/>\n");
}

void XmlWriter::end_vertices() {
  if (is_gexf_ && edges_ == 0) text_ += "</nodes>\n<edges>\n";
}

void XmlWriter::edge(Id from, Id to, double weight) {
  end_vertices();
  text_ += "<edge ";
  if (is_gexf_) text_ += "id=\"" + std::to_string(edges_) + "\" ";
  ++edges_;
  text_ += "source=";
  append(from);
  text_ += " target=";
  append(to);
  if (is_weighted_) append_number(weight, text_ += is_gexf_ ? " weight=\"" : "><data key=\"weight\">");
  end_element(!is_weighted_ ? "/>\n" : is_gexf_ ? "\"/>\n" : "</data></edge>\n");
}

void XmlWriter::finish() {
  end_vertices();
  text_ += is_gexf_ ? "</edges>\n</graph>\n</gexf>\n" : "</graph>\n</graphml>\n";
  file_.append(contents_of(text_));
  file_.commit();
}

}  // namespace bdgraph
