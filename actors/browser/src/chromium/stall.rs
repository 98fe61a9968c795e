//! Why a render is late. An overloaded machine must not be blamed on the page.

use std::iter::successors;
use std::thread::sleep;
use std::time::Duration;

use sysinfo::{
    MINIMUM_CPU_UPDATE_INTERVAL, Pid, Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System,
    UpdateKind,
};

/// With this much of all cores in use, in percent, the browser has to queue for them.
const FULL: f32 = 80.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stall {
    /// The page has had its share of processor time.
    Computing,
    /// It has not, since other work wants the machine.
    Starved,
    /// It has not, and asks for none.
    Waiting,
}

impl Stall {
    /// Of the page in a browser, which was allowed `limit`. It blocks for a moment.
    pub(crate) fn of(browser: u32, limit: Duration) -> Self {
        let Ok(mut system) = System::new() else { return Self::Computing };
        system.refresh_cpu_usage();
        sleep(MINIMUM_CPU_UPDATE_INTERVAL);
        system.refresh_cpu_usage();
        let wanted = ProcessRefreshKind::nothing().with_cpu().with_cmd(UpdateKind::Always).without_tasks();
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);

        let lineage = |id: Pid| successors(Some(id), |&id| system.process(id)?.parent()).take(8);
        let is_ours = |process: &&Process| lineage(process.pid()).any(|id| id.as_u32() == browser);
        let ours = || system.processes().values().filter(is_ours);
        // These end with their job, so all their time is this page's.
        let is_page =
            |it: &&Process| it.cmd().iter().any(|word| word.to_string_lossy().contains("--type=renderer"));
        let used = ours().filter(is_page).map(Process::accumulated_cpu_time).max().unwrap_or_default();
        if Duration::from_millis(used) >= limit / 2 {
            Self::Computing
        } else if system.global_cpu_usage() >= FULL || ours().any(|it| it.status() == ProcessStatus::Run) {
            Self::Starved
        } else {
            Self::Waiting
        }
    }
}
