#pragma once

#include <doctest.h>
#include <hwy/targets.h>

#include <cstdint>
#include <string>
#include <vector>

/// Runs `test` once for each SIMD target that was compiled and that this CPU supports. There may be only one.
template <class Test>
void for_each_simd_target(const Test& test) {
  struct TargetOverrideGuard {
    ~TargetOverrideGuard() { hwy::SetSupportedTargetsForTest(0); }
  } const guard;
  const std::vector<std::int64_t> targets = hwy::SupportedAndGeneratedTargets();
  REQUIRE(!targets.empty());
  for (const std::int64_t target : targets) {
    hwy::SetSupportedTargetsForTest(target);
    INFO("target ", std::string(hwy::TargetName(target)));
    test();
  }
}
