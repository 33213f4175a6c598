#pragma once

#include <cstddef>
#include <memory>

namespace foveate {

/// An uninitialized array of floats, aligned to 64 bytes for any SIMD target.
///
/// Each thread keeps released buffers in a bounded free list, because page faults on new allocations would cost a
/// search more than its arithmetic.
class AlignedBuffer {
 public:
  AlignedBuffer() = default;
  explicit AlignedBuffer(std::size_t float_count);

  float* data() const { return memory_.get(); }

 private:
  struct Deleter {
    int size_class;
    void operator()(float* memory) const noexcept;
  };
  std::unique_ptr<float, Deleter> memory_{nullptr, Deleter{0}};
};

}  // namespace foveate
