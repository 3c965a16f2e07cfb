//! What a step gives up just before it starts.
//!
//! Landlock guards the files. Its rules for the network came late and one protocol at a time, so
//! a seccomp filter refuses sockets instead, alike on every kernel.
#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::{fs, io, mem, ptr};

use landlock::{
    ABI, Access, AccessFs, Ruleset, RulesetAttr, RulesetCreated, RulesetCreatedAttr, RulesetStatus,
    Scope, path_beneath_rules,
};
use nix::errno::Errno;
use nix::libc;
use nix::sched::{CloneFlags, unshare};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::signal::SigSet;
use nix::unistd::{getegid, geteuid, setsid};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

use super::{Grants, Step};

/// Rights that the kernel does not know yet are left out; [`check_sandbox`] sets the floor.
const NEWEST: ABI = ABI::V9;

/// Fails if this kernel cannot keep the sandbox's promises. Otherwise it may give a warning.
pub(crate) fn check_sandbox() -> Result<Option<&'static str>, String> {
    // SAFETY: with this flag the call only reports a version, and reads no memory.
    let version =
        unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, ptr::null::<u8>(), 0, 1) };
    match version {
        ..=0 => Err("this kernel offers no Landlock".into()),
        // These let any file be truncated.
        1..=2 => Err(format!("this kernel has Landlock {version}, and 3 (Linux 6.2) is needed")),
        3..=5 => Ok(Some("before Linux 6.12, a submission can signal this user's processes")),
        _ => Ok(None),
    }
}

pub(super) fn confine(command: &mut Command, step: &Step) -> io::Result<()> {
    let file_bytes = step.bounds.file_bytes.min(getrlimit(Resource::RLIMIT_FSIZE)?.1);
    let mut sandbox = step.sandbox.as_ref().map(Sandbox::new).transpose()?;
    let prepare = move || {
        setsid()?;
        SigSet::empty().thread_set_mask()?;
        setrlimit(Resource::RLIMIT_FSIZE, file_bytes, file_bytes)?;
        setrlimit(Resource::RLIMIT_CORE, 0, 0)?;
        sandbox.take().map_or(Ok(()), Sandbox::enter)
    };
    // SAFETY: a warden has one thread, so its forked copy may do anything, even allocate.
    unsafe { command.pre_exec(prepare) };
    Ok(())
}

struct Sandbox {
    files: RulesetCreated,
    calls: BpfProgram,
    has_loopback: bool,
}

impl Sandbox {
    fn new(grants: &Grants) -> io::Result<Sandbox> {
        let files = || {
            Ruleset::default()
                .handle_access(AccessFs::from_all(NEWEST))?
                .scope(Scope::from_all(NEWEST))?
                .create()?
                .add_rules(path_beneath_rules(&grants.read, AccessFs::from_read(NEWEST)))?
                .add_rules(path_beneath_rules(&grants.write, AccessFs::from_all(NEWEST)))
        };
        Ok(Sandbox {
            files: files().map_err(io::Error::other)?,
            calls: refused_calls(grants.has_loopback).map_err(io::Error::other)?,
            has_loopback: grants.has_loopback,
        })
    }

    fn enter(self) -> io::Result<()> {
        if self.has_loopback {
            enter_own_network()?;
        }
        let (header, no_capabilities) = ([0x2008_0522u32, 0], [0u32; 6]);
        // SAFETY: the arrays are the header and the two data records of version 3 of `capset`.
        // `close_range` only marks descriptors, such as any that the judge's caller left open.
        unsafe {
            Errno::result(libc::syscall(libc::SYS_capset, &header, &no_capabilities))?;
            let flags = libc::CLOSE_RANGE_CLOEXEC;
            Errno::result(libc::syscall(libc::SYS_close_range, 3, u32::MAX, flags))?;
        }
        // This also forbids new privileges, so not even root regains its capabilities.
        let status = self.files.restrict_self().map_err(|_| io::Error::last_os_error())?;
        if status.ruleset == RulesetStatus::NotEnforced {
            return Err(Errno::ENOSYS.into());
        }
        seccompiler::apply_filter(&self.calls).map_err(|_| io::Error::last_os_error())
    }
}

fn refused_calls(has_loopback: bool) -> Result<BpfProgram, seccompiler::BackendError> {
    use SeccompCmpOp::{MaskedEq, Ne};
    let argument = |index, test, value: i32| {
        SeccompCondition::new(index, SeccompCmpArgLen::Dword, test, value as u64)
    };
    let always = [
        // It opens sockets without the usual calls.
        libc::SYS_io_uring_setup,
        // What these make outlives a step, and other submissions could read it.
        libc::SYS_add_key,
        libc::SYS_request_key,
        libc::SYS_keyctl,
        libc::SYS_mq_open,
        libc::SYS_msgget,
        libc::SYS_semget,
        libc::SYS_shmget,
    ];
    let mut refused: BTreeMap<_, _> = always.into_iter().map(|call| (call, vec![])).collect();
    let other_family =
        [libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK].map(|it| argument(0, Ne, it));
    let other_family = SeccompRule::new(other_family.into_iter().collect::<Result<_, _>>()?)?;
    refused.insert(libc::SYS_socket, has_loopback.then_some(other_family).into_iter().collect());
    // A datagram socket can send to any address, even if it is one of a pair.
    let is_datagram = argument(1, MaskedEq(0b1110), libc::SOCK_DGRAM)?;
    refused.insert(libc::SYS_socketpair, vec![SeccompRule::new(vec![is_datagram])?]);
    // The limits of another process.
    refused.insert(libc::SYS_prlimit64, vec![SeccompRule::new(vec![argument(0, Ne, 0)?])?]);
    if cfg!(target_arch = "x86_64") {
        const X32: i64 = 0x4000_0000;
        refused.extend(refused.clone().into_iter().map(|(call, rules)| (call | X32, rules)));
    }
    let refusal = SeccompAction::Errno(libc::EACCES as u32);
    let processor = std::env::consts::ARCH.try_into()?;
    SeccompFilter::new(refused, SeccompAction::Allow, refusal, processor)?.try_into()
}

/// A new network namespace has only a loopback interface of its own, which starts out down.
fn enter_own_network() -> io::Result<()> {
    let (user, group) = (geteuid(), getegid());
    if unshare(CloneFlags::CLONE_NEWNET).is_err() {
        unshare(CloneFlags::CLONE_NEWUSER | CloneFlags::CLONE_NEWNET)?;
        fs::write("/proc/self/setgroups", "deny")?;
        fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
        fs::write("/proc/self/gid_map", format!("{group} {group} 1"))?;
    }
    // SAFETY: the descriptor is new, zero is a valid `ifreq`, and the call only reads it.
    unsafe {
        let socket = Errno::result(libc::socket(libc::AF_INET, libc::SOCK_DGRAM, 0))?;
        let socket = OwnedFd::from_raw_fd(socket);
        let mut request: libc::ifreq = mem::zeroed();
        request.ifr_name[..2].copy_from_slice(&b"lo".map(|byte| byte as libc::c_char));
        request.ifr_ifru.ifru_flags = libc::IFF_UP as libc::c_short;
        Errno::result(libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &request))?;
    }
    Ok(())
}
