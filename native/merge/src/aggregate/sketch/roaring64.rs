//! `rbm64`: the layout of Java's `Roaring64Bitmap`, which is not the portable one.
//!
//! It is a dump of the object: an adaptive radix tree over the high 48 bits, whose leaves index an array of containers
//! in the order of their arrival, with that array's spare capacity.

use std::collections::{BTreeMap, HashMap};

use ahash::RandomState;
use paimon_scan_error::{Error, Result};

use super::container::{Container, Kind, Union};
use super::{Input, Operands, ensure};

type Key = [u8; 6];

/// The children that each kind of branch has room for. The kind after these is a leaf.
const CAPACITIES: [usize; 4] = [4, 16, 48, 256];
const INDEXED: u8 = 2;
const LEAF: u8 = 4;
const NO_SLOT: u8 = 0xff;
const NOT_TRIMMED: u8 = 0xfe;

/// Java adds the keys of its second argument to its first, in their order. So the result grows from the last bitmap
/// that was a first argument: by all the keys that came before it, and then by those of each later bitmap.
pub(super) fn union(operands: &Operands, out: &mut Vec<u8>) -> Result<()> {
    let base = operands.is_older.iter().rposition(|is_older| *is_older).unwrap_or(0);
    let (mut result, mut others, mut earlier) = (Bitmap::default(), Vec::new(), 0);
    for (number, bytes) in operands.values.iter().enumerate() {
        let bitmap = Bitmap::read(bytes, number as u32)?;
        if number == base {
            (result, earlier) = (bitmap, others.len());
            continue;
        }
        for (key, index) in bitmap.leaves() {
            others.push((key, bitmap.container(index)?));
        }
    }
    others[..earlier].sort_by_key(|(key, _)| *key);

    let mut indices: HashMap<Key, usize, RandomState> = result.leaves().into_iter().collect();
    let mut containers: Vec<(usize, Container)> =
        result.containers.iter().enumerate().filter_map(|(index, slot)| Some((index, (*slot)?))).collect();
    for (key, container) in others {
        let index = *indices.entry(key).or_insert_with(|| result.add(key, container));
        result.container(index)?;
        containers.push((index, container));
    }
    containers.sort_by_key(|(index, container)| (*index, container.bitmap));
    result.write(&containers, out);
    Ok(())
}

#[derive(Default)]
struct Bitmap<'a> {
    root: Option<Node>,
    keys: u64,
    containers: Vec<Option<Container<'a>>>,
    container_count: u64,
    /// The slots of `containers` that have ever been filled.
    used: usize,
}

enum Node {
    Leaf(Key, usize),
    TrieNode(TrieNode),
}

struct TrieNode {
    kind: u8,
    prefix: Vec<u8>,
    /// By key byte. The number is the child's slot, which only the indexed kind writes.
    children: BTreeMap<u8, (u8, Node)>,
}

impl<'a> Bitmap<'a> {
    fn read(bytes: &'a [u8], number: u32) -> Result<Self> {
        let input = &mut Input(bytes);
        if input.u8()? == 0 {
            return Ok(Self::default());
        }
        let (keys, root) = (input.u64()?, Node::read(input, &[])?);
        ensure(input.u32()? == 1, "it does not have one array of containers")?;
        input.u8()?;
        let mut containers = Vec::new();
        for _ in 0..input.u32()? {
            containers.push(if input.u8()? == 0 { None } else { Some(read_container(input, number)?) });
        }
        let (container_count, _array, used) = (input.u64()?, input.u32()?, input.u32()? as usize + 1);
        ensure(containers.get(used..).is_some_and(|spare| spare.iter().all(Option::is_none)), "its counts disagree")?;
        Ok(Self { root: Some(root), keys, containers, container_count, used })
    }

    fn leaves(&self) -> Vec<(Key, usize)> {
        let (mut leaves, mut waiting) = (Vec::new(), Vec::from_iter(&self.root));
        while let Some(node) = waiting.pop() {
            match node {
                Node::Leaf(key, index) => leaves.push((*key, *index)),
                Node::TrieNode(branch) => waiting.extend(branch.children.values().rev().map(|(_, child)| child)),
            }
        }
        leaves
    }

    fn container(&self, index: usize) -> Result<Container<'a>> {
        self.containers.get(index).copied().flatten().ok_or_else(|| Error::data("a key has no container"))
    }

    /// Returns the index of the new key's container.
    fn add(&mut self, key: Key, container: Container<'a>) -> usize {
        let index = self.used;
        if index == self.containers.len() {
            self.containers.resize((index + index / 2).max(index + 1), None);
        }
        self.containers[index] = Some(container);
        self.root = Some(self.root.take().map_or(Node::Leaf(key, index), |root| root.with(key, index, 0)));
        (self.used, self.keys, self.container_count) =
            (index + 1, self.keys.wrapping_add(1), self.container_count.wrapping_add(1));
        index
    }

    /// Each slot gets the union of the `containers` with its index, by which they are sorted.
    fn write(&self, mut containers: &[(usize, Container)], out: &mut Vec<u8>) {
        out.push(self.root.is_some().into());
        let Some(root) = &self.root else { return };
        out.extend(self.keys.to_le_bytes());
        root.write(out);
        out.extend(1u32.to_le_bytes());
        out.push(NOT_TRIMMED);
        out.extend((self.containers.len() as u32).to_le_bytes());
        let (mut union, mut group) = (Union::default(), Vec::new());
        for slot in 0..self.containers.len() {
            group.clear();
            group.extend(containers.iter().take_while(|(index, _)| *index == slot).map(|(_, container)| *container));
            containers = &containers[group.len()..];
            out.push((!group.is_empty()).into());
            if !group.is_empty() {
                let (kind, size) = union.of(&group, Kind::with_useful_runs);
                out.push(kind as u8);
                out.extend((size.cardinality as u32).to_le_bytes());
                union.write(kind, size, out);
            }
        }
        out.extend(self.container_count.to_le_bytes());
        out.extend([0, self.used as u32 - 1].into_iter().flat_map(u32::to_le_bytes));
    }
}

fn read_container<'a>(input: &mut Input<'a>, bitmap: u32) -> Result<Container<'a>> {
    let kinds = [Kind::Runs, Kind::Bitmap, Kind::Array];
    let kind = *kinds.get(usize::from(input.u8()?)).ok_or_else(|| Error::data("a container's kind is unknown"))?;
    let cardinality = input.u32()? as usize;
    Container::read(input, kind, cardinality, bitmap)
}

/// A branch packs its bytes into big-endian words, and writes the words little-endian.
fn swap_words(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.chunks_mut(8).for_each(<[u8]>::reverse);
    bytes
}

impl Node {
    /// `path` is the key bytes that lead here.
    fn read(input: &mut Input, path: &[u8]) -> Result<Self> {
        let (kind, count, prefix_length) = (input.u8()?, usize::from(input.u16()?), input.u8()?);
        let prefix = input.take(prefix_length.into())?.to_vec();
        if kind == LEAF {
            let key: Key = input.array()?;
            ensure(key.starts_with(path), "a key is in the wrong branch")?;
            return Ok(Self::Leaf(key, input.u64()? as usize));
        }
        ensure(kind < LEAF && path.len() + prefix.len() < size_of::<Key>(), "its tree is malformed")?;
        let capacity = CAPACITIES[usize::from(kind)];
        let slots: Vec<(u8, u8)> = match kind {
            ..INDEXED => swap_words(input.take(capacity)?.to_vec()).into_iter().take(count).zip(0..).collect(),
            INDEXED => {
                (0..=255).zip(swap_words(input.take(256)?.to_vec())).filter(|(_, slot)| *slot != NO_SLOT).collect()
            }
            _ => {
                let bits = input.take(32)?;
                (0..=255u8)
                    .filter(|byte| bits[usize::from(byte / 8)] >> (byte % 8) & 1 == 1)
                    .map(|byte| (byte, 0))
                    .collect()
            }
        };
        ensure(
            slots.len() == count && count <= capacity && slots.is_sorted_by(|a, b| a.0 < b.0),
            "its tree is malformed",
        )?;
        let (mut below, depth) = (Key::default(), path.len() + prefix.len());
        below.iter_mut().zip(path.iter().chain(&prefix)).for_each(|(place, byte)| *place = *byte);
        let child = |(byte, slot)| {
            below[depth] = byte;
            Ok((byte, (slot, Self::read(input, &below[..=depth])?)))
        };
        let children = slots.into_iter().map(child).collect::<Result<_>>()?;
        Ok(Self::TrieNode(TrieNode { kind, prefix, children }))
    }

    /// With a leaf for a new key, whose first `depth` bytes lead here.
    fn with(self, key: Key, index: usize, depth: usize) -> Self {
        let own = match &self {
            Self::Leaf(own, _) => own[depth..].to_vec(),
            Self::TrieNode(branch) => branch.prefix.clone(),
        };
        let shared = own.iter().zip(&key[depth..]).take_while(|(a, b)| a == b).count();
        let mut old = match self {
            Self::TrieNode(mut branch) if shared == own.len() => {
                let byte = key[depth + shared];
                match branch.children.remove(&byte) {
                    Some((slot, child)) => {
                        drop(branch.children.insert(byte, (slot, child.with(key, index, depth + shared + 1))))
                    }
                    None => branch.add(byte, Self::Leaf(key, index)),
                }
                return Self::TrieNode(branch);
            }
            old => old,
        };
        if let Self::TrieNode(branch) = &mut old {
            branch.prefix.drain(..=shared);
        }
        let children = [(own[shared], (0, old)), (key[depth + shared], (0, Self::Leaf(key, index)))];
        Self::TrieNode(TrieNode { kind: 0, prefix: own[..shared].to_vec(), children: children.into() })
    }

    fn write(&self, out: &mut Vec<u8>) {
        let TrieNode { kind, prefix, children } = match self {
            Self::TrieNode(branch) => branch,
            Self::Leaf(key, index) => {
                let parts: [&[u8]; 3] = [&[LEAF, 0, 0, 0], key, &(*index as u64).to_le_bytes()];
                return parts.into_iter().for_each(|part| out.extend_from_slice(part));
            }
        };
        out.push(*kind);
        out.extend((children.len() as u16).to_le_bytes());
        out.push(prefix.len() as u8);
        out.extend(prefix);
        out.extend(match *kind {
            ..INDEXED => {
                swap_words(children.keys().copied().chain([0; 16]).take(CAPACITIES[usize::from(*kind)]).collect())
            }
            INDEXED => {
                swap_words((0..=255).map(|byte| children.get(&byte).map_or(NO_SLOT, |(slot, _)| *slot)).collect())
            }
            _ => {
                let mut bits = vec![0; 32];
                children.keys().for_each(|byte| bits[usize::from(byte / 8)] |= 1 << (byte % 8));
                bits
            }
        });
        children.values().for_each(|(_, child)| child.write(out));
    }
}

impl TrieNode {
    fn add(&mut self, byte: u8, child: Node) {
        if self.children.len() == CAPACITIES[usize::from(self.kind)] {
            self.kind += 1;
            self.children.values_mut().zip(0..).for_each(|((slot, _), place)| *slot = place);
        }
        let is_free = |wanted: &u8| self.children.values().all(|(slot, _)| slot != wanted);
        let free = || [self.children.len() as u8].into_iter().chain(0..48).find(is_free);
        let slot = (self.kind == INDEXED).then(free).flatten().unwrap_or(0);
        self.children.insert(byte, (slot, child));
    }
}
