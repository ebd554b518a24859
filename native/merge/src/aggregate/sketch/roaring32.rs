//! `rbm32`: the portable Roaring format.

use std::collections::BTreeMap;

use paimon_scan_error::Result;

use super::container::{Container, Kind};
use super::{Input, ensure};

const COOKIE_WITHOUT_RUNS: u32 = 12346;
const COOKIE_WITH_RUNS: u32 = 12347;

fn has_offsets(has_runs: bool, containers: usize) -> bool {
    !has_runs || containers >= 4
}

pub(super) fn union(first: &[u8], second: &[u8]) -> Result<Vec<u8>> {
    let mut containers = BTreeMap::<u16, Container>::new();
    for (key, container) in read(first)?.into_iter().chain(read(second)?) {
        containers.entry(key).and_modify(|held| held.unite(&container)).or_insert(container);
    }
    for container in containers.values_mut() {
        container.drop_wasteful_runs();
        container.adopt_useful_runs();
    }
    Ok(write(&containers))
}

fn read(bytes: &[u8]) -> Result<Vec<(u16, Container)>> {
    let input = &mut Input(bytes);
    let cookie = input.u32()?;
    let has_runs = cookie & 0xffff == COOKIE_WITH_RUNS;
    ensure(has_runs || cookie == COOKIE_WITHOUT_RUNS, "it does not begin as a Roaring bitmap does")?;
    let count = if has_runs { (cookie >> 16) + 1 } else { input.u32()? } as usize;
    let run_flags = input.take(if has_runs { count.div_ceil(8) } else { 0 })?;
    let headers = input.many(count, u32::from_le_bytes)?;
    input.take(if has_offsets(has_runs, count) { 4 * count } else { 0 })?;
    let container = |(index, header): (usize, u32)| {
        let cardinality = (header >> 16) as usize + 1;
        let is_runs = has_runs && run_flags[index / 8] >> (index % 8) & 1 == 1;
        let kind = if is_runs { Kind::Runs } else { Kind::without_runs(cardinality) };
        Ok((header as u16, Container::read(input, kind, cardinality)?))
    };
    headers.into_iter().enumerate().map(container).collect()
}

fn write(containers: &BTreeMap<u16, Container>) -> Vec<u8> {
    let (count, mut out) = (containers.len(), Vec::new());
    let is_runs: Vec<bool> = containers.values().map(|container| container.kind == Kind::Runs).collect();
    let has_runs = is_runs.contains(&true);
    if has_runs {
        out.extend((COOKIE_WITH_RUNS | (count as u32 - 1) << 16).to_le_bytes());
        out.extend(is_runs.chunks(8).map(|flags| flags.iter().rfold(0, |byte, flag| byte << 1 | u8::from(*flag))));
    } else {
        out.extend([COOKIE_WITHOUT_RUNS, count as u32].into_iter().flat_map(u32::to_le_bytes));
    }
    for (key, container) in containers {
        out.extend([*key, (container.cardinality() - 1) as u16].into_iter().flat_map(u16::to_le_bytes));
    }
    let (with_offsets, mut bodies) = (has_offsets(has_runs, count), Vec::new());
    let start = out.len() + 4 * count;
    for container in containers.values() {
        if with_offsets {
            out.extend(((start + bodies.len()) as u32).to_le_bytes());
        }
        container.write(&mut bodies);
    }
    out.extend(bodies);
    out
}
