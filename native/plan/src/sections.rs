//! Sections: the smallest groups of a bucket's files whose key ranges do not meet those of any other group.

use paimon_scan_error::{Context, Result};
use paimon_scan_table::split::FileMeta;
use paimon_scan_table::{Field, Value};

use crate::as_damage;

type KeyRange = (Vec<Value>, Vec<Value>);

/// The positions of each section's files, in key order.
pub(crate) fn sections<'a>(files: impl Iterator<Item = &'a FileMeta>, keys: &[Field]) -> Result<Vec<Vec<usize>>> {
    let range = |file: &FileMeta| {
        let ends = file.min_key.values(keys).and_then(|min| Ok((min, file.max_key.values(keys)?)));
        ends.map_err(as_damage).within(|| format!("the keys of file {}", file.name))
    };
    let ranges: Vec<KeyRange> = files.map(range).collect::<Result<_>>()?;
    Ok(overlapping(&ranges).into_iter().map(|section| in_run_order(section, &ranges)).collect())
}

/// Groups closed ranges that overlap, directly or through others. Each group is sorted.
pub(crate) fn overlapping<T: Ord>(ranges: &[(T, T)]) -> Vec<Vec<usize>> {
    let mut order: Vec<usize> = (0..ranges.len()).collect();
    order.sort_by_key(|&index| &ranges[index]);
    let (mut groups, mut bound): (Vec<Vec<usize>>, _) = (Vec::new(), None);
    for index in order {
        let (start, end) = &ranges[index];
        match groups.last_mut().filter(|_| Some(start) <= bound) {
            Some(group) => group.push(index),
            None => groups.push(vec![index]),
        }
        bound = bound.max(Some(end));
    }
    groups
}

/// The order in which Paimon lists a section: run by run, as the runs lie in its binary heap. It decides between
/// versions of a key that have the same sequence number.
fn in_run_order(section: Vec<usize>, ranges: &[KeyRange]) -> Vec<usize> {
    if section.len() == 1 {
        return section;
    }
    let end = |run: &Vec<usize>| run.last().map(|&file| &ranges[file].1);
    let push = |heap: &mut Vec<Vec<usize>>, run| {
        let mut at = heap.len();
        heap.push(run);
        while at > 0 && end(&heap[at]) < end(&heap[(at - 1) / 2]) {
            heap.swap(at, (at - 1) / 2);
            at = (at - 1) / 2;
        }
    };
    let pop = |heap: &mut Vec<Vec<usize>>| {
        let (first, mut at) = (heap.swap_remove(0), 0);
        while let Some(child) = (2 * at + 1..heap.len().min(2 * at + 3)).min_by_key(|&child| end(&heap[child]))
            && end(&heap[child]) < end(&heap[at])
        {
            heap.swap(at, child);
            at = child;
        }
        first
    };
    let mut heap = vec![section[..1].to_vec()];
    for &file in &section[1..] {
        let mut run = pop(&mut heap);
        if Some(&ranges[file].0) > end(&run) {
            run.push(file);
        } else {
            push(&mut heap, vec![file]);
        }
        push(&mut heap, run);
    }
    heap.concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sections_hold_every_file_once_and_share_no_key() {
        for seed in 0..300 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let key = |key| vec![Value::Int(key)];
            let range = |start| (key(start), key(start + fastrand::Rng::with_seed(seed + start as u64).i64(0..8)));
            let ranges: Vec<KeyRange> = (0..rng.usize(1..20)).map(|_| rng.i64(0..60)).map(range).collect();
            let groups: Vec<_> = overlapping(&ranges).into_iter().map(|group| in_run_order(group, &ranges)).collect();
            let mut all = groups.concat();
            all.sort_unstable();
            assert_eq!(all, (0..ranges.len()).collect::<Vec<_>>());
            for pair in groups.windows(2) {
                assert!(pair[0].iter().all(|&a| pair[1].iter().all(|&b| ranges[a].1 < ranges[b].0)), "seed {seed}");
            }
        }
    }

    #[test]
    fn ranges_that_touch_are_one_group() {
        assert_eq!(overlapping(&[(5, 9), (0, 5), (10, 10)]), [vec![1, 0], vec![2]]);
    }
}
