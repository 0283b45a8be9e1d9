// seccomp: which system calls can be made. All that are not listed seem not to exist, so that a new one opens no door.
#include "base/text.h"
#include "sandbox/rules.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <linux/sockios.h>
#include <sched.h>
#include <seccomp.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

// By role: each has those of the roles before it too. NVIDIA's driver listens on a local socket of its own.
static const char *const allowed[] = {
    [ROLE_PROGRAM] =
        "read write readv writev pread64 pwrite64 preadv pwritev lseek open openat creat close close_range dup dup2 "
        "dup3 pipe pipe2 fcntl ioctl fsync fdatasync ftruncate fadvise64 copy_file_range sendfile "
        "stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat getdents "
        "getdents64 getcwd chdir fchdir umask unlink unlinkat rename renameat renameat2 mkdir mkdirat rmdir "
        "brk mmap munmap mremap mprotect madvise msync mincore mlock munlock mbind get_mempolicy set_mempolicy "
        "membarrier memfd_create "
        "clone execve exit exit_group wait4 waitid futex set_robust_list set_tid_address rseq arch_prctl prctl "
        "getpid getppid gettid getpgrp getuid geteuid getgid getegid getresuid getresgid getgroups capget "
        "getrlimit prlimit64 getrusage getpriority times sysinfo uname getcpu getrandom "
        "sched_yield sched_getaffinity sched_getparam sched_getscheduler sched_get_priority_max sched_get_priority_min "
        "time gettimeofday clock_gettime clock_getres nanosleep clock_nanosleep alarm pause getitimer setitimer "
        "timerfd_create timerfd_settime "
        "kill tgkill rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait sigaltstack "
        "restart_syscall poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2 "
        "socket socketpair bind listen connect getsockname getsockopt setsockopt",
    [ROLE_COMPILER] = "fork vfork chmod fchmod fchmodat",
    [ROLE_WORKER] = "setpgid setpriority sched_setaffinity utime utimensat fallocate capset seccomp "
                    "landlock_create_ruleset landlock_add_rule landlock_restrict_self",
};

// The kernel reads only the low half of an int, whatever the other half holds.
#define INT_IS(argument, value) SCMP_CMP(argument, SCMP_CMP_MASKED_EQ, UINT32_MAX, (uint32_t)(value))
#define BITS_ARE(argument, mask, value) SCMP_CMP(argument, SCMP_CMP_MASKED_EQ, mask, value)
#define IS_NOT(argument, value) SCMP_CMP(argument, SCMP_CMP_NE, (scmp_datum_t)(value), 0)

enum { SOCKET_TYPE_BITS = 0xf, IOCTL_KIND_BITS = 0xff00, IOCTL_OF_FILE_SYSTEMS = 'X' << 8 };

static int refuse_arguments(scmp_filter_ctx filter, SandboxRole role) {
    const struct {
        SandboxRole up_to;
        int call;
        struct scmp_arg_cmp test;
    } refused[] = {
        {ROLE_WORKER, SCMP_SYS(socket), IS_NOT(0, AF_UNIX)},
        {ROLE_WORKER, SCMP_SYS(socket), BITS_ARE(1, SOCKET_TYPE_BITS, SOCK_DGRAM)},
        {ROLE_WORKER, SCMP_SYS(connect), IS_NOT(1, 0)},
        {ROLE_WORKER, SCMP_SYS(prlimit64), IS_NOT(0, 0)},
        // Landlock before version 3 takes these for reads.
        {ROLE_WORKER, SCMP_SYS(open), BITS_ARE(1, O_ACCMODE | O_TRUNC, O_RDONLY | O_TRUNC)},
        {ROLE_WORKER, SCMP_SYS(openat), BITS_ARE(2, O_ACCMODE | O_TRUNC, O_RDONLY | O_TRUNC)},
        // These have the kernel send a signal, type at the terminal, or change a file that is open for reading.
        {ROLE_WORKER, SCMP_SYS(fcntl), INT_IS(1, F_SETOWN)},
        {ROLE_WORKER, SCMP_SYS(fcntl), INT_IS(1, F_SETOWN_EX)},
        {ROLE_WORKER, SCMP_SYS(ioctl), INT_IS(1, FIOSETOWN)},
        {ROLE_WORKER, SCMP_SYS(ioctl), INT_IS(1, SIOCSPGRP)},
        {ROLE_WORKER, SCMP_SYS(ioctl), INT_IS(1, TIOCSTI)},
        {ROLE_WORKER, SCMP_SYS(ioctl), INT_IS(1, FS_IOC_SETFLAGS)},
        {ROLE_WORKER, SCMP_SYS(ioctl), BITS_ARE(1, IOCTL_KIND_BITS, IOCTL_OF_FILE_SYSTEMS)},
        {ROLE_COMPILER, SCMP_SYS(kill), IS_NOT(0, getpid())},
        {ROLE_COMPILER, SCMP_SYS(tgkill), IS_NOT(0, getpid())},
        // A program is one process, which ends with its worker. If it is killed, the machine has done that.
        {ROLE_PROGRAM, SCMP_SYS(clone), BITS_ARE(0, CLONE_THREAD, 0)},
        {ROLE_PROGRAM, SCMP_SYS(prctl), INT_IS(0, PR_SET_PDEATHSIG)},
        {ROLE_PROGRAM, SCMP_SYS(kill), INT_IS(1, SIGKILL)},
        {ROLE_PROGRAM, SCMP_SYS(tgkill), INT_IS(2, SIGKILL)},
    };
    int status = 0;
    for (size_t i = 0; !status && i < COUNT_OF(refused); i++)
        if (role <= refused[i].up_to)
            status = seccomp_rule_add_array(filter, SCMP_ACT_ERRNO(EACCES), refused[i].call, 1, &refused[i].test);
    return status;
}

// A name that this architecture lacks adds nothing.
static int allow_calls(scmp_filter_ctx filter, SandboxRole role) {
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(allowed) && i <= role; i++)
        for (char *rest = arena_string(&arena, allowed[i]), *name; (name = strsep(&rest, " "));)
            seccomp_rule_add(filter, SCMP_ACT_ALLOW, seccomp_syscall_resolve_name(name), 0);
    arena_free(&arena);
    return 0;
}

static bool load(uint32_t otherwise, int (*add_rules)(scmp_filter_ctx, SandboxRole), SandboxRole role, Error *error) {
    scmp_filter_ctx filter = must(seccomp_init(otherwise));
    seccomp_attr_set(filter, SCMP_FLTATR_CTL_SSB, 1); // or an older kernel slows the simulator down
    int status = add_rules(filter, role);
    status = status ? status : seccomp_load(filter);
    seccomp_release(filter);
    return !status || FAIL(error, ERROR_UNAVAILABLE, "seccomp refuses: %s", strerror(-status));
}

// A call must get through both filters.
bool restrict_calls(SandboxRole role, Error *error) {
    return load(SCMP_ACT_ALLOW, refuse_arguments, role, error) &&
           load(SCMP_ACT_ERRNO(ENOSYS), allow_calls, role, error);
}
