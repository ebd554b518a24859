//! Divides the files of a bucket among splits, as Paimon does.

use paimon_scan_error::{Error, Result};
use paimon_scan_table::Field;
use paimon_scan_table::options::MergeEngine;
use paimon_scan_table::split::FileMeta;
use paimon_scan_table::split::sections::{Section, key_range, overlapping, sections};

use crate::OpenBranch;
use crate::as_damage;
use crate::gather::Held;

pub(crate) struct Packer {
    target_size: u64,
    open_file_cost: u64,
    layout: Layout,
}

enum Layout {
    Append,
    DataEvolution {
        counts_blobs: bool,
    },
    /// `keys` is `None` where files are sorted by something else than the key.
    Keyed {
        keys: Option<Vec<Field>>,
        has_one_version_above_level_0: bool,
    },
}

/// The files of one split, by position.
pub(crate) struct Pack {
    pub files: Vec<usize>,
    pub raw_convertible: bool,
}

/// The files of a data-evolution table that share row ids, in manifest order.
pub(crate) fn row_id_groups(files: &[Held]) -> Result<Vec<Vec<usize>>> {
    let range = |file: &Held| {
        let meta = &file.meta;
        let first =
            meta.first_row_id.ok_or_else(|| Error::corrupt(format!("the file {} has no row ids", meta.name)))?;
        Ok((first, first.saturating_add_unsigned(meta.row_count).saturating_sub(1)))
    };
    let mut groups = overlapping(&files.iter().map(range).collect::<Result<Vec<_>>>()?);
    groups.iter_mut().for_each(|group| group.sort_unstable());
    Ok(groups)
}

/// An unknown count passes here; the reader looks at it again.
fn has_no_retraction(meta: &FileMeta) -> bool {
    meta.delete_row_count.is_none_or(|count| count == 0)
}

impl Packer {
    pub(crate) fn new(branch: &OpenBranch) -> Result<Self> {
        let options = &branch.schema.options;
        let layout = if branch.schema.has_primary_key() {
            Layout::Keyed {
                keys: (!options.clustering_override.get()?).then(|| branch.schema.key_fields()),
                has_one_version_above_level_0: branch.has_deletion_vectors()?
                    || options.merge_engine.get()? == MergeEngine::FirstRow,
            }
        } else if branch.has_data_evolution()? {
            let by_default = !options.blobs_as_descriptors.get()?;
            Layout::DataEvolution { counts_blobs: options.splits_count_blobs.get()?.unwrap_or(by_default) }
        } else {
            Layout::Append
        };
        Ok(Self {
            target_size: options.split_target_size.get()?.0,
            open_file_cost: options.split_open_file_cost.get()?.0,
            layout,
        })
    }

    pub(crate) fn pack(&self, files: &[Held]) -> Result<Vec<Pack>> {
        let metas = || files.iter().map(|file| &file.meta);
        let size = |file: usize| files[file].meta.size;
        let singly = |order: Vec<usize>| {
            let packs = self.bins(&order, |&file| size(file)).into_iter();
            packs.map(|files| Pack { files: files.to_vec(), raw_convertible: true }).collect()
        };
        let mut order: Vec<usize> = (0..files.len()).collect();
        Ok(match &self.layout {
            Layout::Append => {
                order.sort_by_cached_key(|&file| files[file].meta.min_sequence_number);
                singly(order)
            }
            Layout::DataEvolution { counts_blobs } => {
                let is_free = |file: usize| !counts_blobs && files[file].meta.name.ends_with(".blob");
                let weight = |file| if is_free(file) { self.open_file_cost } else { size(file) };
                let groups = row_id_groups(files)?;
                let pack = |groups: &[Vec<usize>]| Pack {
                    files: groups.concat(),
                    raw_convertible: groups.iter().all(|group| group.len() == 1),
                };
                self.bins(&groups, |group| total(group, weight)).into_iter().map(pack).collect()
            }
            Layout::Keyed { has_one_version_above_level_0, .. }
                if metas().all(|meta| meta.level != 0 && has_no_retraction(meta))
                    && (*has_one_version_above_level_0 || metas().all(|meta| meta.level == files[0].meta.level)) =>
            {
                singly(order)
            }
            Layout::Keyed { .. } => {
                let is_raw = |pack: &[usize]| matches!(pack, [file] if has_no_retraction(&files[*file].meta));
                let packs = self.by_key(&metas().collect::<Vec<_>>())?.into_iter();
                packs.map(|files| Pack { raw_convertible: is_raw(&files), files }).collect()
            }
        })
    }

    /// Packs whole sections.
    pub(crate) fn by_key(&self, files: &[&FileMeta]) -> Result<Vec<Vec<usize>>> {
        let Layout::Keyed { keys: Some(keys), .. } = &self.layout else { return Ok(vec![(0..files.len()).collect()]) };
        let ranges =
            files.iter().map(|file| key_range(file, keys, false)).collect::<Result<Vec<_>>>().map_err(as_damage)?;
        let sections: Vec<_> = sections(&ranges).iter().map(Section::files).collect();
        Ok(self
            .bins(&sections, |section| total(section, |file| files[file].size))
            .iter()
            .map(|bin| bin.concat())
            .collect())
    }

    /// Walks the items in order, and starts a new bin where the next would take it past the target size.
    fn bins<'a, T>(&self, items: &'a [T], size: impl Fn(&T) -> u64) -> Vec<&'a [T]> {
        let (mut bins, mut start, mut weight) = (Vec::new(), 0, 0u64);
        for (index, item) in items.iter().enumerate() {
            let own = size(item).max(self.open_file_cost);
            if index > start && weight.saturating_add(own) > self.target_size {
                bins.push(&items[start..index]);
                (start, weight) = (index, 0);
            }
            weight = weight.saturating_add(own);
        }
        bins.extend(Some(&items[start..]).filter(|last| !last.is_empty()));
        bins
    }
}

fn total(files: &[usize], size: impl Fn(usize) -> u64) -> u64 {
    files.iter().fold(0, |sum, &file| sum.saturating_add(size(file)))
}
