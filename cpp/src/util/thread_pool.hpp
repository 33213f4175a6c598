#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "util/deadline.hpp"

namespace foveate {

/// Returns `requested_count` if it is positive, and otherwise the number of CPUs that this thread may run on.
int resolve_thread_count(int requested_count);

/// Worker threads scoped to one API call, so that no thread outlives the call or is missing after fork().
/// `thread_count` includes the calling thread, which calls check_cancellation() before each of its tasks.
class ThreadPool {
 public:
  explicit ThreadPool(int thread_count = 1) : thread_count_(thread_count) {}
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  /// Calls `task(i)` for each i in [0, task_count), in any order, and rethrows the first exception. Not reentrant.
  template <class Task>
  void parallel_for(int task_count, const Task& task) {
    dispatch_tasks(task_count, std::cref(task));
  }

 private:
  void dispatch_tasks(int task_count, const std::function<void(int)>& task);
  void execute_tasks();
  void run_worker();

  int thread_count_;
  std::vector<std::thread> workers_;
  std::mutex mutex_;
  std::condition_variable generation_changed_;
  const std::function<void(int)>* task_ = nullptr;  // not null while workers may start on the current loop
  int task_count_ = 0;
  bool stop_requested_ = false;
  std::exception_ptr first_exception_;
  std::atomic<int> generation_{0};
  std::atomic<int> next_task_index_{0};
  std::atomic<int> active_thread_count_{0};
};

}  // namespace foveate
