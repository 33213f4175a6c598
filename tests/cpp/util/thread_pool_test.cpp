#include "util/thread_pool.hpp"

#include <doctest.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <set>
#include <stdexcept>
#include <thread>
#include <vector>

namespace foveate {
namespace {

/// Blocks each arriving thread until `thread_count` different threads have arrived.
class ThreadBarrier {
 public:
  explicit ThreadBarrier(std::size_t thread_count) : thread_count_(thread_count) {}

  /// Returns false after a timeout of 30 seconds, so that a fault fails the test instead of blocking it.
  bool arrive_and_wait() {
    std::unique_lock lock(mutex_);
    thread_ids_.insert(std::this_thread::get_id());
    thread_arrived_.notify_all();
    return thread_arrived_.wait_for(lock, std::chrono::seconds(30),
                                    [this] { return thread_ids_.size() >= thread_count_; });
  }

 private:
  std::size_t thread_count_;
  std::mutex mutex_;
  std::condition_variable thread_arrived_;
  std::set<std::thread::id> thread_ids_;
};

TEST_CASE("resolve_thread_count maps 0 to at most the number of hardware threads") {
  CHECK(resolve_thread_count(5) == 5);
  CHECK(resolve_thread_count(0) >= 1);
  CHECK(resolve_thread_count(0) <= std::max(1, static_cast<int>(std::thread::hardware_concurrency())));
}

TEST_CASE("parallel_for runs each task exactly once, in consecutive loops of any length") {
  for (const int thread_count : {1, 2, 5}) {
    ThreadPool thread_pool(thread_count);
    for (const int task_count : {0, 1, 2, 1000, 3, 0, 64}) {
      std::vector<int> call_counts(task_count);
      thread_pool.parallel_for(task_count, [&](int index) { ++call_counts.at(index); });
      CHECK(call_counts == std::vector<int>(task_count, 1));
    }
  }
}

TEST_CASE("parallel_for with a thread_count of 1 runs the tasks in order on the calling thread") {
  const std::thread::id calling_thread = std::this_thread::get_id();
  std::vector<int> indices;
  ThreadPool(1).parallel_for(
      4, [&](int index) { indices.push_back(std::this_thread::get_id() == calling_thread ? index : -1); });
  CHECK(indices == std::vector<int>{0, 1, 2, 3});
}

TEST_CASE("parallel_for runs thread_count tasks concurrently") {
  ThreadBarrier barrier(3);
  std::atomic<int> passed_count{0};
  ThreadPool(3).parallel_for(3, [&](int) { passed_count += barrier.arrive_and_wait() ? 1 : 0; });
  CHECK(passed_count == 3);
}

TEST_CASE("parallel_for rethrows an exception from a worker, and the pool remains usable") {
  const std::thread::id calling_thread = std::this_thread::get_id();
  ThreadPool thread_pool(2);
  ThreadBarrier barrier(2);
  const auto throw_on_worker = [&](int) {
    if (barrier.arrive_and_wait() && std::this_thread::get_id() != calling_thread)
      throw std::domain_error("task failed");
  };
  CHECK_THROWS_AS(thread_pool.parallel_for(2, throw_on_worker), std::domain_error);
  std::atomic<int> index_sum{0};
  thread_pool.parallel_for(10, [&](int index) { index_sum += index; });
  CHECK(index_sum == 45);
}

TEST_CASE("parallel_for checks the deadline before a task") {
  int call_count = 0;
  const Deadline deadline(0, {});
  ThreadPool thread_pool(1);
  CHECK_THROWS_AS(thread_pool.parallel_for(5, [&](int) { ++call_count; }), TimeoutError);
  CHECK(call_count == 0);
}

TEST_CASE("parallel_for calls heartbeat on the calling thread only, and is canceled by its exception") {
  std::thread::id heartbeat_thread;
  const auto cancel_loop = [&heartbeat_thread] {
    heartbeat_thread = std::this_thread::get_id();
    throw std::domain_error("canceled");
  };
  const Deadline deadline(std::nullopt, cancel_loop);
  ThreadPool thread_pool(3);
  constexpr int kTaskCount = 30'000;  // at least 10 seconds unless canceled
  std::atomic<int> call_count{0};
  const auto run_slow_task = [&call_count](int) {
    ++call_count;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  };
  CHECK_THROWS_AS(thread_pool.parallel_for(kTaskCount, run_slow_task), std::domain_error);
  CHECK((heartbeat_thread == std::this_thread::get_id()));
  CHECK(call_count < kTaskCount / 2);
}

}  // namespace
}  // namespace foveate
