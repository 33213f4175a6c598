#include "util/aligned_buffer.hpp"

#include <array>
#include <cstring>
#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace foveate {
namespace {

constexpr std::align_val_t kBufferAlignment{64};
constexpr std::size_t kMaxFreeListBytes = std::size_t{128} << 20;  // per thread
constexpr int kSizeClassCount = 128;

/// Returns the capacity in floats. There are 4 size classes per power of 2, starting at 256 floats.
std::size_t get_class_capacity(int size_class) {
  return static_cast<std::size_t>(4 + size_class % 4) << (6 + size_class / 4);
}

float* allocate_aligned(std::size_t byte_count) {
  void* memory = ::operator new(byte_count, kBufferAlignment);
#ifdef MADV_HUGEPAGE
  // Large images are read in tiles. Without huge pages, each row of a tile would need its own TLB entry.
  constexpr std::size_t kHugePageSize = std::size_t{2} << 20;
  void* start = memory;
  if (byte_count >= 4 * kHugePageSize && std::align(kHugePageSize, kHugePageSize, start, byte_count) != nullptr)
    madvise(start, byte_count / kHugePageSize * kHugePageSize, MADV_HUGEPAGE);
#endif
  return static_cast<float*>(memory);
}

/// An intrusive singly linked list of released buffers for each size class.
class FreeList {
 public:
  FreeList() = default;
  FreeList(const FreeList&) = delete;
  FreeList& operator=(const FreeList&) = delete;

  ~FreeList() {
    for (int size_class = 0; size_class < kSizeClassCount; ++size_class) {
      while (float* memory = pop_buffer(size_class)) ::operator delete(memory, kBufferAlignment);
    }
    is_destroyed = true;
  }

  /// Returns nullptr if there is no buffer of `size_class`.
  float* pop_buffer(int size_class) {
    float* memory = heads_[size_class];
    if (memory != nullptr) {
      std::memcpy(static_cast<void*>(&heads_[size_class]), memory, sizeof(float*));
      total_bytes_ -= get_class_capacity(size_class) * sizeof(float);
    }
    return memory;
  }

  /// Returns false, without taking ownership, if `memory` would exceed kMaxFreeListBytes.
  bool push_buffer(float* memory, int size_class) {
    const std::size_t byte_count = get_class_capacity(size_class) * sizeof(float);
    if (total_bytes_ + byte_count > kMaxFreeListBytes) return false;
    std::memcpy(memory, static_cast<const void*>(&heads_[size_class]), sizeof(float*));
    heads_[size_class] = memory;
    total_bytes_ += byte_count;
    return true;
  }

  // The destructor of a static object may release a buffer after this thread's free list has been destroyed.
  static inline thread_local bool is_destroyed = false;

 private:
  std::array<float*, kSizeClassCount> heads_{};
  std::size_t total_bytes_ = 0;
};

thread_local FreeList thread_free_list;

}  // namespace

AlignedBuffer::AlignedBuffer(std::size_t float_count) {
  int size_class = 0;
  while (size_class + 4 < kSizeClassCount && get_class_capacity(size_class + 4) < float_count) size_class += 4;
  while (size_class < kSizeClassCount && get_class_capacity(size_class) < float_count) ++size_class;
  if (size_class == kSizeClassCount) throw std::bad_alloc();
  float* memory = FreeList::is_destroyed ? nullptr : thread_free_list.pop_buffer(size_class);
  if (memory == nullptr) memory = allocate_aligned(get_class_capacity(size_class) * sizeof(float));
  memory_ = {memory, Deleter{size_class}};
}

void AlignedBuffer::Deleter::operator()(float* memory) const noexcept {
  if (FreeList::is_destroyed || !thread_free_list.push_buffer(memory, size_class))
    ::operator delete(memory, kBufferAlignment);
}

}  // namespace foveate
