// The same as splits.c, through a virtual call, a template, a lambda and the standard library.
#include "truth.h"

#include <chrono>
#include <functional>
#include <future>
#include <mutex>
#include <sys/wait.h>
#include <thread>

namespace work
{

using std::chrono::milliseconds;

struct Task {
    virtual void run() const = 0;
    virtual ~Task() = default;
};

struct Long : Task {
    APART void run() const override
    {
        SPIN(500 * MS);
    }
};

template <typename Length> APART void run_medium(Length length)
{
    SPIN(length.count() * MS);
}

APART static void run_short(const std::function<void()> &body)
{
    body();
    __asm__ volatile("");
}

APART static void wait_sleep()
{
    std::this_thread::sleep_for(milliseconds(600));
}

APART static void wait_lock(std::mutex &lock)
{
    std::lock_guard<std::mutex> held(lock);
}

APART static void wait_read(int source)
{
    char byte;
    CHECK(read(source, &byte, 1) == 1);
}

APART static void wait_child(pid_t child)
{
    CHECK(waitpid(child, nullptr, 0) == child);
}

static void wait_for_helper()
{
    std::mutex lock;
    std::promise<void> is_held;
    int ends[2];
    CHECK(pipe(ends) == 0);
    std::thread helper([&] {
        std::unique_lock<std::mutex> held(lock);
        is_held.set_value();
        sleep_ns(450 * MS);
        held.unlock();
        sleep_ns(300 * MS);
        CHECK(write(ends[1], "", 1) == 1);
    });
    is_held.get_future().wait();
    MEASURE(work::wait_lock, lock);
    MEASURE(work::wait_read, ends[0]);
    helper.join();
}

} // namespace work

int main()
{
    const work::Long task;
    const work::Task *volatile unknown = &task;
    moment start = read_moment();
    unknown->run();
    print_truth("work::Long::run", start);
    MEASURE(work::wait_sleep, );
    MEASURE(work::run_medium, work::milliseconds(300));
    work::wait_for_helper();
    MEASURE(work::run_short, [] { SPIN(100 * MS); });
    pid_t child = fork();
    if (child == 0)
        sleep_ns(150 * MS);
    else
        MEASURE(work::wait_child, child);
}
