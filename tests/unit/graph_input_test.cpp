// The readers of graph files: each way to write a graph gives that graph, and each fault names its line.
#include <gmock/gmock.h>

#include <random>

#include "libbdgraph/base/text.hpp"
#include "libbdgraph/input/lines.hpp"
#include "libbdgraph/store/id_page.hpp"
#include "tests/support/process.hpp"

namespace bdgraph {
namespace {

using bdmpi::test::Command;
using bdmpi::test::TempDir;
using testing::HasSubstr;
using testing::StartsWith;

class Transcript : public EdgeSink {
 public:
  void edge(Id from, Id to, double weight) override {
    append(from) += '>';
    append(to);
    if (weight != 1) append_number(weight, text += ':');
    text += ' ';
  }
  void vertex(Id id) override {
    if (++vertices > 1000) throw BadEdge("too many vertices for a test");
    if (!id.name.empty()) append(id) += ' ';
  }

  std::string text;
  int vertices = 0;

 private:
  std::string& append(Id id) {
    append_id(id, id.name.empty() ? IdKind::kSigned : IdKind::kName, text);
    return text;
  }
};

class GraphInput : public testing::Test {
 protected:
  // The edges, then "undirected" if the graph is. Or the error, less the folder's name.
  std::string read(const std::string& content, const InputOptions& options = {},
                   const std::string& name = "g") {
    Transcript transcript;
    Progress progress;
    try {
      traits = read_graph(folder.write(name, content), options, transcript, progress);
    } catch (const Error& error) {
      return std::string(error.what()).substr(folder.path().size() + 1);
    }
    vertices = transcript.vertices;
    return transcript.text + (traits.directed ? "" : "undirected");
  }

  static std::string through(const bdmpi::test::Args& filter, const std::string& text) {
    return Command(filter).input(text).run().out;
  }

  TempDir folder;
  Traits traits;
  int vertices = 0;
};

using Cases = std::vector<std::pair<const char*, const char*>>;

const char* const kWeighted[] = {
    "1 2 0.5\n2 3 4\n3 1 1.5\n",
    "1\t2\t0.5\r\n2\t3\t4\r\n3\t1\t1.5",
    "1,2,0.5\r2,3,4\r3,1,1.5\r",
    "# Directed graph\n# Nodes: 3 Edges: 3\n\n  1   2 0.5  \n2\t3 4 # heavy\n\n3 1 15e-1\n\n",
    "\xef\xbb\xbfsource,target,weight\n1,2,0.5\n,,\n2,3,4\n3,1,1.5\n",
    "My graph\nexported in 2020, by me\n\nfrom;to;cost\n1;2;0,5\n2;3;4\n3;1;1,500\n",
    "Report,,\n,,\na,b,c\n1, 2, 0.5\n2, 3, 4\n3, 1, 1.5\n",
    "sep=;\n\"1\";\"2\";\"0.5\"\n\"2\";\"3\";\"4\"\n\"3\";\"1\";\"1.5\"\n",
    "1 2 0,5\n2 3 4\n3 1 1,5\n",
    "1,2,\"0,5\"\n2,3,4\n3,1,\"1,5\"\n",
    "1|2|.5|\n2|3|+4|\n3|1|1.5|\n",
    ",u,v,miles\n0,1,2,0.5\n1,2,3,4\n2,3,1,1.5\n",
    "Weight,Type,Target,Source\n0.5,\"a, b\",2,1\n4,,3,2\n1.5,c,1,3\n",
    "1.0e+00 2.0e+00 5.0e-01\n2.0e+00 3.0e+00 4.0e+00\n3.0e+00 1.0e+00 1.5e+00\n",
    "1 2 {'weight': 0.5, 'colour': 'red'}\n2 3 {'x': 1, 'weight': np.int64(4)}\n3 1 {'weight': 1.5}\n",
    "% asym posweighted\n% 3 3 3\n1 2 0.5 1700000000\n2 3 4\n3 1 1.5 1700000001\n",
    "%%MatrixMarket matrix coordinate real general\n% note\n3 3 3\n1 2 0.5\n2 3 4\n3 1 1.5D0\n",
    "c roads\np sp 3 3\nc arcs\na 1 2 0.5\na 2 3 4\na 3 1 1.5\n",
};

TEST_F(GraphInput, ReadsOneGraphInAllItsForms) {
  for (const char* text : kWeighted) EXPECT_EQ(read(text), "1>2:0.5 2>3:4 3>1:1.5 ") << text;
}

TEST_F(GraphInput, TellsWhatAFileHolds) {
  for (const auto& [text, expected] : Cases{
           {"# Undirected graph: x\n1 2\n", "1>2 undirected"},
           {"% sym unweighted\n1 2\n", "1>2 undirected"},
           {"% bip unweighted\n1 1\n2 1\n", "L1>R1 L2>R1 undirected"},
           {"1 2 {}\n2 3 {'weight': 2}\n", "1>2 2>3:2 "},
           {"-5 9223372036854775807\n", "-5>9223372036854775807 "},
           {"src,dst,timestamp\n1,2,1700000000\n", "1>2 "},
           {"target,source\n1,2,\n", "2>1 "},
           {"a b 1,5\nb a 2,25\n", "a>b:1.5 b>a:2.25 "},
           {"1 1e+05\n", "1>100000 "},
           {"x,y,z\n,,km\n1,2,3\n", "1>2:3 "},
           {"a,b\nb,c\n", "a>b b>c "},
           {"Source,Target\na,b\n", "a>b "},
           {"city,other,km\nNew York,\"St. \"\"P\"\", FL\",3\n", R"("New York">"St. ""P"", FL":3 )"},
           {"New York\tLos Angeles\nLos Angeles\tRome\n", R"("New York">"Los Angeles" "Los Angeles">Rome )"},
           {"1 2\na b\nb 1\n", "1>2 a>b b>1 "},
           {"007 010\n010 7\n", "007>010 010>7 "},
           {"%%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n2 1\n3 3\n", "2>1 3>3 undirected"},
           {"%%MatrixMarket matrix coordinate real skew-symmetric\n2 2 1\n2 1 3\n", "2>1:3 1>2:-3 "},
           {"p edge 3 1\ne 1 2\n", "1>2 undirected"},
           {"% path\n4 2\n2\n1 4\n\n2\n", "1>2 2>1 2>4 4>2 undirected"},
           {"3 3\n2 3\n1 3\n1 2\n", "1>2 1>3 2>1 2>3 3>1 3>2 undirected"},
           {"2 1 011 2\n7 8 2 5\n9 9 1 5\n", "1>2:5 2>1:5 undirected"},
           {"3 3\n2 3\n1 3\n1 1\n", "3>3 2>3 1>3 1>1 "},
       }) {
    EXPECT_EQ(read(text), expected) << text;
  }
}

TEST_F(GraphInput, NamesTheLineAndTheCause) {
  for (const auto& [text, expected] : Cases{
           {"1 2\n3\n4 5\n", "g:2: an edge needs two ids"},
           {"1 2\n2 3\nx 4\n", "g:3: the id 'x' is not"},
           {"1 x\n2 3\n3 4\n", "g:1: the id 'x' is not"},
           {"x 1\n2 3\n3 4\n", "g:1: the id 'x' is not"},
           {"1 2\n2 18446744073709551616\n", "g:2: the id '18446744073709551616'"},
           {"1 2\n2 3.5\n", "g:2: the id '3.5'"},
           {"-1 2\n2 18446744073709551615\n", "g:2: negative ids and"},
           {"1 2\n2 3 4\n", "g:2: the line has 3 columns"},
           {"1 2 1\n2 3 1\n3 4", "g:3: the line has 2 columns"},
           {"1,2,3\n2,3,\n", "g:2: the weight is missing"},
           {"1,2\n,3\n", "g:2: an id is missing"},
           {"1 2 1\n2 3 nan\n", "g:2: the weight 'nan' is not"},
           {"1 2 1\n2 3 1e999\n", "g:2: the weight '1e999' is not"},
           {"a,b,n/a\nb,c,2\nc,a,3\n", "g:1: the weight 'n/a' is not"},
           {"1\t2\t1,234\n", "g:1: the weight '1,234' could"},
           {"1;2;0,5\n2;3;1.234\n", "g:2: the weight '1.234' has another"},
           {"a,b\n\"b,c\nc,a\n", "g:2: a quote is not closed"},
           {"a,b\n#b,a\nb,c\n", "g:2: this could be a comment"},
           {"source,target,weight\n,,km\na,b,1\n", "g:2: an id is missing"},
           {"x,y,z\na,\"b\nc\",1\nd,e,2\ne,d,3\n", "g:2: a quote is not closed"},
           {"1,2\n#N/A,3\n", "g:2: the line begins with a spreadsheet's"},
           {"\"from\" \"to\"\n\"1\" 5 7\n\"2\" 7 9\n", "g:2: the line has 3 columns, but the header has 2"},
           {"source,target,date\n1,2,2020-01-01\n17,23", "g:3: the line has 2 columns"},
           {"a b knows\nb c knows\n", "g:1: the third column, 'knows'"},
           {"# Nodes: 3 Edges: 3\n1 2\n2 3\n", "g:3: the file ends after 2 edges"},
           {"% asym\n% 2 2 2\n1 2\n", "g:3: the file ends after 1 edge"},
           {"%%MatrixMarket matrix coordinate real general\n2 2 2\n1 2 1\n", "g:3: the file has 1 entries"},
           {"%%MatrixMarket matrix coordinate real general\n2 2 1\n1 3 1\n",
            "g:3: vertex 3 is not from 1 to 2"},
           {"%%MatrixMarket matrix coordinate real general\n2 3 0\n", "g:2: the matrix is not square"},
           {"%%MatrixMarket matrix array real general\n", "g:1: a graph is a"},
           {"p sp 2 2\na 1 2 3\n", "g:2: the file has 1 edges"},
           {"p sp 2 1\na 0 2 3\n", "g:2: vertex 0 is not"},
           {"p sp 99999999999 1\n", "g:1: a graph can have at most"},
           {"PK\x03\x04 zipped", "g: it is packed with zip"},
       }) {
    EXPECT_THAT(read(text), StartsWith(expected)) << text;
  }
  EXPECT_THAT(read(std::string("1 2\n\0\0\0\0", 8)), StartsWith("g:2: this is not text"));
  EXPECT_THAT(read("3 2\n2\n1 3\n", {.format = "metis"}), StartsWith("g:3: the file has 2 lines"));
  EXPECT_THAT(read("3 1\n2\n3\n\n", {.format = "metis"}), StartsWith("g: an edge is not listed at both"));
  EXPECT_THAT(read("a " + std::string(4097, 'b')), HasSubstr("longer than the limit"));
  EXPECT_THAT(read("1 2\n" + std::string(kMaxLineBytes + 1, '7')), StartsWith("g:2: the line is longer"));
}

TEST_F(GraphInput, SaysWhatItGuessed) {
  for (const auto& [text, note] : Cases{{"person,friend\nann,bob\n", "line 1 is read as an edge"},
                                        {"x y\n1 2\n", "line 1 is skipped"},
                                        {"4 3\n1 2\n2 3\n3 4\n", "might be a count"},
                                        {"1 2 3 4\n", "weight in column 3"}}) {
    read(text);
    EXPECT_THAT(traits.notes, testing::Contains(HasSubstr(note))) << text;
  }
  read("1 2 3\n2 3 -1\n3 4 -2\n");
  EXPECT_THAT(traits.notes, testing::IsEmpty());
  EXPECT_THAT(traits.first_negative, testing::EndsWith("g:2: the weight '-1'"));
}

TEST_F(GraphInput, FollowsTheOptions) {
  EXPECT_EQ(read("person,friend\nann,bob\n", {.skip = 1}), "ann>bob ");
  EXPECT_EQ(read("from,to\nann,bob\n", {.skip = 0}), "from>to ann>bob ");
  EXPECT_EQ(read("1 2\n2 3\nx 1\n", {.names = true}), "1>2 2>3 x>1 ");
  EXPECT_EQ(read("a:b c\n", {.delimiter = ':'}), "a>\"b c\" ");
  EXPECT_EQ(read("k,p,q,r\nx,1,2,3\n", {.columns = {"r", "p", "q"}}), "3>1:2 ");
  EXPECT_EQ(read("a knows b\n", {.columns = {"1", "3"}}), "a>b ");
  EXPECT_THAT(read("1 2\n", {.columns = {"1", "3"}}), HasSubstr("there is no column '3'"));
  EXPECT_EQ(read("#a,#b\n", {.no_comments = true}), "\"#a\">\"#b\" ");
  EXPECT_EQ(read("1:2,3\n2 : 1\n", {.format = "adjacency"}), "1>2 1>3 2>1 ");
  EXPECT_EQ(read("a: b, c\nx://y a\n", {.format = "adjacency"}), "a a>b a>c x://y x://y>a ");
  EXPECT_THAT(read("a #b\n#b a\n", {.format = "adjacency"}), StartsWith("g:2: this could be a comment"));
  EXPECT_EQ(read("1 2 3\n2\n3: 1\n", {.format = "adjacency"}), "1>2 1>3 3>1 ");
  EXPECT_EQ(vertices, 3);
  EXPECT_EQ(read("%%MatrixMarket matrix coordinate pattern symmetric\n2 2 1\n2 1\n", {.directed = true}),
            "2>1 1>2 ");
}

TEST_F(GraphInput, ReadsBinaryPairs) {
  const std::string pairs("\1\0\0\0\0\0\0\0\2\1\0\0\0\0\0\0", 16);
  EXPECT_EQ(read(pairs, {.format = "binary"}), "1>0 258>0 ");
  EXPECT_EQ(read(pairs, {.format = "binary64"}), "1>258 ");
  EXPECT_THAT(read(pairs.substr(0, 13), {.format = "binary"}), HasSubstr("cut short"));
  EXPECT_THAT(read("1 2\n2 3\n", {.format = "binary"}), HasSubstr("it is text"));
}

TEST_F(GraphInput, FindsTheOtherFilesOfGraphalytics) {
  folder.write("g.v", "1 extra\n2\n9\n");
  folder.write("g.properties", "graph.g.directed = false\n");
  EXPECT_EQ(read("1 2\n", {}, "g.e"), "1>2 undirected");
  EXPECT_EQ(vertices, 3);
  EXPECT_EQ(read("1\n2\n", {.directed = true}, "g.v"), "1>2 ");
}

TEST_F(GraphInput, UnpacksAndNoticesEveryCut) {
  std::string text;
  for (int i = 0; i < 300'000; ++i) text += std::to_string(i) + " " + std::to_string(mix(i) % 1000) + "\n";
  const std::string expected = read(text);
  EXPECT_TRUE(read(through({"iconv", "-t", "UTF-16"}, text)) == expected);
  for (const std::string tool : {"gzip", "zstd"}) {
    const size_t middle = text.size() / 2;
    EXPECT_TRUE(read(through({tool, "-1"}, text.substr(0, middle)) +
                     through({tool, "-1"}, text.substr(middle))) == expected);
    std::string small = through({tool}, "1 2\n2 3\n");
    for (size_t size = 4; size < small.size(); ++size)
      EXPECT_THAT(read(small.substr(0, size)), HasSubstr("cut short"));
    small[small.size() - 6] ^= 1;
    EXPECT_THAT(read(small), StartsWith("g: its " + tool + " data"));
  }
}

TEST_F(GraphInput, SurvivesMangledFiles) {
  std::mt19937 random(1);
  const std::string_view marks = "\n\r\t ,;\"#%{}'-.019e";
  int refused = 0;
  constexpr int kFiles = 2000;
  for (int i = 0; i < kFiles; ++i) {
    std::string text = kWeighted[random() % std::size(kWeighted)];
    for (int edits = 1 + i % 4; edits > 0; --edits) {
      text.replace(random() % (text.size() + 1), random() % 3, random() % 3, marks[random() % marks.size()]);
    }
    refused += read(text).starts_with("g:") ? 1 : 0;
  }
  EXPECT_GT(refused, kFiles / 4);
  EXPECT_LT(refused, kFiles);
}

}  // namespace
}  // namespace bdgraph
