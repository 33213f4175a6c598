#include "util/thread_pool.hpp"

#include <algorithm>
#include <system_error>
#include <utility>

#ifdef __linux__
#include <sched.h>
#endif

namespace foveate {
namespace {

// Workers spin before they block, because the interval between the parallel loops of a search is shorter than the
// wake-up latency of a thread.
constexpr int kMaxWorkerYieldCount = 2000;

}  // namespace

int resolve_thread_count(int requested_count) {
  if (requested_count > 0) return requested_count;
#ifdef __linux__
  if (cpu_set_t cpus; sched_getaffinity(0, sizeof cpus, &cpus) == 0) return CPU_COUNT(&cpus);
#endif
  static const int hardware_thread_count = std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
  return hardware_thread_count;
}

ThreadPool::~ThreadPool() {
  if (workers_.empty()) return;
  {
    const std::scoped_lock lock(mutex_);
    stop_requested_ = true;
    ++generation_;
  }
  generation_changed_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void ThreadPool::dispatch_tasks(int task_count, const std::function<void(int)>& task) {
  if (thread_count_ <= 1 || task_count <= 1) {
    for (int i = 0; i < task_count; ++i) {
      check_cancellation();
      task(i);
    }
    return;
  }
  try {
    while (static_cast<int>(workers_.size()) + 1 < std::min(thread_count_, task_count))
      workers_.emplace_back([this] { run_worker(); });
  } catch (const std::system_error&) {
    thread_count_ = static_cast<int>(workers_.size()) + 1;  // thread creation failed; continue with the existing ones
  }
  {
    const std::scoped_lock lock(mutex_);
    task_ = &task;
    task_count_ = task_count;
    next_task_index_ = 0;
    ++generation_;
  }
  generation_changed_.notify_all();
  execute_tasks();
  {
    const std::scoped_lock lock(mutex_);
    task_ = nullptr;
  }
  while (active_thread_count_ > 0) std::this_thread::yield();
  if (first_exception_) std::rethrow_exception(std::exchange(first_exception_, nullptr));
}

void ThreadPool::execute_tasks() {
  const std::function<void(int)>* task = nullptr;
  {
    const std::scoped_lock lock(mutex_);
    if (task_ == nullptr) return;
    task = task_;
    ++active_thread_count_;
  }
  try {
    for (int i = next_task_index_++; i < task_count_; i = next_task_index_++) {
      check_cancellation();
      (*task)(i);
    }
  } catch (...) {
    next_task_index_ = task_count_;
    const std::scoped_lock lock(mutex_);
    if (!first_exception_) first_exception_ = std::current_exception();
  }
  --active_thread_count_;
}

void ThreadPool::run_worker() {
  for (int last_generation = 0;;) {
    for (int yield_count = 0; generation_ == last_generation && yield_count < kMaxWorkerYieldCount; ++yield_count)
      std::this_thread::yield();
    {
      std::unique_lock lock(mutex_);
      generation_changed_.wait(lock, [&] { return generation_ != last_generation; });
      if (stop_requested_) return;
      last_generation = generation_;
    }
    execute_tasks();
  }
}

}  // namespace foveate
