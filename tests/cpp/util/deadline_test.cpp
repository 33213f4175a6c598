#include "util/deadline.hpp"

#include <doctest.h>

#include <chrono>
#include <optional>
#include <stdexcept>
#include <thread>

namespace foveate {
namespace {

constexpr std::chrono::milliseconds kLongerThanHeartbeatInterval{60};

TEST_CASE("check_cancellation does not throw without a timeout or before it") {
  CHECK_NOTHROW(check_cancellation());
  const Deadline deadline(3600, {});
  CHECK_NOTHROW(check_cancellation());
}

TEST_CASE("check_cancellation throws a TimeoutError that names the timeout once it has elapsed") {
  const Deadline deadline(0.002, {});
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
  CHECK_THROWS_WITH_AS(check_cancellation(), doctest::Contains("timeout=0.002"), TimeoutError);
}

TEST_CASE("the newest Deadline of a thread applies to that thread only") {
  const Deadline expired(0, {});
  {
    const Deadline unlimited(std::nullopt, {});
    CHECK_NOTHROW(check_cancellation());
  }
  CHECK_THROWS_AS(Deadline(-1, {}), std::invalid_argument);
  CHECK_THROWS_AS(check_cancellation(), TimeoutError);
  std::thread([] { CHECK_NOTHROW(check_cancellation()); }).join();
}

TEST_CASE("check_cancellation calls heartbeat after 50 ms, and at most once per 50 ms") {
  int call_count = 0;
  const auto start_time = std::chrono::steady_clock::now();
  const Deadline deadline(std::nullopt, [&call_count] { ++call_count; });
  std::this_thread::sleep_for(kLongerThanHeartbeatInterval);
  for (int i = 0; i < 1000; ++i) check_cancellation();
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_time;
  CHECK(call_count >= 1);
  CHECK(call_count <= elapsed.count() / 0.05);
}

TEST_CASE("check_cancellation propagates an exception from heartbeat") {
  const Deadline deadline(std::nullopt, [] { throw std::domain_error("canceled"); });
  std::this_thread::sleep_for(kLongerThanHeartbeatInterval);
  CHECK_THROWS_AS(check_cancellation(), std::domain_error);
}

}  // namespace
}  // namespace foveate
