// The matcher against MPI's rules, kept as two plain lists.
#include "libbdmpi/mpi/matcher.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <list>
#include <map>
#include <random>

namespace bdmpi::mpi {
namespace {

// Counts how often the matcher looks at an envelope, which stands in for its time.
struct Envelopes {
  std::deque<Envelope> all;
  uint64_t visits = 0;

  Ref make(uint64_t context, int source, int tag) {
    all.emplace_back().header = {context, 0, 0, source, tag, 0, false};
    return Ref{all.size()};
  }
  Envelope& operator()(Ref message) {
    ++visits;
    return all.at(static_cast<size_t>(message) - 1);
  }
};

class MatcherTest : public testing::Test {
 protected:
  bool matches(const Pattern& pattern, Ref message) {
    const MessageHeader& header = envelopes(message).header;
    return pattern.context == header.context &&
           (pattern.source == MPI_ANY_SOURCE || pattern.source == header.source) &&
           (pattern.tag == MPI_ANY_TAG || pattern.tag == header.tag);
  }

  // MPI orders the messages of one source, and leaves the choice among sources open.
  bool is_allowed(Pattern pattern, Ref chosen) {
    if (chosen != Ref{}) {
      if (!matches(pattern, chosen)) return false;
      pattern.source = envelopes(chosen).header.source;
    }
    const auto oldest = std::ranges::find_if(queued, [&](Ref message) { return matches(pattern, message); });
    return chosen == (oldest == queued.end() ? Ref{} : *oldest);
  }

  void arrive(Ref message) {
    const bool matched = matcher.arrive(message);
    const auto oldest = std::ranges::find_if(
        posted, [&](const PostedReceive& each) { return matches(each.pattern, message); });
    EXPECT_EQ(matched, oldest != posted.end());
    if (oldest == posted.end()) {
      queued.push_back(message);
    } else {
      EXPECT_EQ(oldest->message, message);
      EXPECT_FALSE(oldest->is_linked());
      posted.erase(oldest);
    }
    for (const PostedReceive& each : posted) EXPECT_TRUE(each.is_linked() && each.message == Ref{});
  }

  Ref post(const Pattern& pattern) {
    posted.emplace_back().pattern = pattern;
    matcher.post(posted.back());
    const Ref message = posted.back().message;
    EXPECT_TRUE(is_allowed(pattern, message));
    if (message != Ref{}) {
      queued.remove(message);
      posted.pop_back();
    }
    return message;
  }

  Ref take(const Pattern& pattern) {
    PostedReceive receive;
    receive.pattern = pattern;
    matcher.post(receive);
    return receive.message;
  }

  Envelopes envelopes;
  Matcher<std::reference_wrapper<Envelopes>> matcher{std::ref(envelopes)};
  std::list<Ref> queued;
  std::list<PostedReceive> posted;
};

class RandomMatcherTest : public MatcherTest, public testing::WithParamInterface<unsigned> {};

TEST_P(RandomMatcherTest, FollowsTheRules) {
  std::mt19937 random(GetParam());
  const auto below = [&](unsigned limit) { return static_cast<int>(random() % limit); };
  const unsigned sources = 1 + GetParam() * GetParam() * 5;
  const auto message = [&] { return envelopes.make(random() % 2, below(sources), below(4)); };
  for (int step = 0; step < 20000 && !HasFailure(); ++step) {
    const Pattern pattern{random() % 2, below(3) == 0 ? MPI_ANY_SOURCE : below(sources),
                          below(4) == 0 ? MPI_ANY_TAG : below(4)};
    // Long runs in which messages pile up, and then receives do.
    if (below(10) < (step / 500 % 2 == 0 ? 8 : 2)) {
      arrive(message());
    } else if (below(3) != 0) {
      post(pattern);
    } else if (const Ref probed = matcher.probe(pattern); probed != Ref{} && below(2) == 0) {
      arrive(message());
      EXPECT_EQ(post(pattern), probed);
    } else {
      EXPECT_TRUE(is_allowed(pattern, probed));
    }
  }
}

// The queues keep running empty here, which is when a receive does without a channel.
TEST_P(RandomMatcherTest, FollowsThemWithFewQueuedAndSomeTakenBack) {
  std::mt19937 random(GetParam());
  const auto below = [&](unsigned limit) { return static_cast<int>(random() % limit); };
  for (int step = 0; step < 20000 && !HasFailure(); ++step) {
    const int choice = below(8);
    if (choice < 2) {
      arrive(envelopes.make(random() % 2, below(2), below(2)));
    } else if (choice < 4) {
      post({random() % 2, below(3) == 0 ? MPI_ANY_SOURCE : below(2), below(3) == 0 ? MPI_ANY_TAG : below(2)});
    } else if (choice < 6 && !posted.empty()) {
      const auto receive = std::next(posted.begin(), below(posted.size()));
      matcher.withdraw(*receive);
      posted.erase(receive);
    } else if (choice >= 6 && !queued.empty()) {
      const Ref message = *std::next(queued.begin(), below(queued.size()));
      const MessageHeader header = envelopes(message).header;
      const auto wanted = [&](Ref each) { return each == message; };
      EXPECT_EQ(matcher.take_if({header.context, header.source}, wanted), message);
      EXPECT_EQ(matcher.take_if({header.context, header.source}, wanted), Ref{});
      queued.remove(message);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomMatcherTest, testing::Range(0U, 5U));

TEST_F(MatcherTest, ABacklogDoesNotSlowOtherSourcesOrTags) {
  constexpr int kEach = 3000;
  const std::array patterns{Pattern{0, 1, 5}, Pattern{0, 1, 6}, Pattern{0, 1, 7}, Pattern{0, 2, 7}};
  for (const Pattern& pattern : patterns) {
    for (int i = 0; i < kEach; ++i) matcher.arrive(envelopes.make(0, pattern.source, pattern.tag));
  }
  for (const Pattern& pattern : {patterns[3], patterns[2], Pattern{0, MPI_ANY_SOURCE, 6}, patterns[0]}) {
    for (int i = 0; i < kEach; ++i) ASSERT_NE(take(pattern), Ref{});
  }
  EXPECT_LT(envelopes.visits, 20 * envelopes.all.size());
}

TEST_F(MatcherTest, TagsInAnyOrderTakeLinearTime) {
  std::vector<int> tags(6000);
  for (size_t i = 0; i < tags.size(); ++i) tags[i] = static_cast<int>(i / 2);
  std::mt19937 random(1);
  for (const int source : {1, MPI_ANY_SOURCE}) {
    std::ranges::shuffle(tags, random);
    std::multimap<int, Ref> sent;
    const auto send = [&](int tag) { matcher.arrive(sent.emplace(tag, envelopes.make(0, 1, tag))->second); };
    for (const int tag : tags) send(tag);
    std::ranges::shuffle(tags, random);
    for (const int tag : tags) {
      if (tag % 7 == 0) send(tag);
      ASSERT_EQ(take({0, source, tag}), sent.extract(sent.lower_bound(tag)).mapped());
    }
    ASSERT_EQ(matcher.queued(), sent.size());
    for (const auto& [tag, message] : sent) ASSERT_EQ(take({0, source, tag}), message);
  }
  EXPECT_LT(envelopes.visits, 60 * envelopes.all.size());
}

TEST_F(MatcherTest, AWildcardStarvesNoSource) {
  for (int i = 0; i < 10; ++i) matcher.arrive(envelopes.make(0, 1, 0));
  const Ref other = envelopes.make(0, 2, 0);
  matcher.arrive(other);
  take({0, MPI_ANY_SOURCE, 0});
  EXPECT_EQ(take({0, MPI_ANY_SOURCE, 0}), other);
}

}  // namespace
}  // namespace bdmpi::mpi
