//! Tensors out of a safetensors file, each read when it is needed.

use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

const HEADER_LIMIT: u64 = 1 << 20;

pub struct Weights {
    file: File,
    /// Where the header ends, from which its offsets count.
    data_start: u64,
    entries: HashMap<String, TensorEntry>,
}

#[derive(Deserialize)]
struct TensorEntry {
    /// The entry that describes the file itself has none.
    #[serde(default)]
    data_offsets: (u64, u64),
}

impl Weights {
    pub fn open(path: &Path) -> Result<Weights> {
        let (mut file, mut length) = (File::open(path)?, [0; 8]);
        file.read_exact(&mut length)?;
        let length = u64::from_le_bytes(length);
        ensure!(length <= HEADER_LIMIT, "its header is too long");
        let mut header = vec![0; length as usize];
        file.read_exact(&mut header)?;
        Ok(Weights { file, data_start: 8 + length, entries: serde_json::from_slice(&header)? })
    }

    /// Fills `numbers` from a tensor, after skipping some of it.
    pub fn read(&mut self, name: &str, skip: usize, numbers: &mut [f32]) -> Result<()> {
        let entry = self.entries.get(name).with_context(|| format!("it has no tensor {name}"))?;
        let (start, end) = entry.data_offsets;
        let start = start + (skip * size_of::<f32>()) as u64;
        ensure!(start + size_of_val(numbers) as u64 <= end, "its tensor {name} is too short");
        self.file.seek(SeekFrom::Start(self.data_start + start))?;
        self.file.read_exact(bytemuck::cast_slice_mut(numbers))?;
        if cfg!(target_endian = "big") {
            for number in bytemuck::cast_slice_mut::<f32, u32>(numbers) {
                *number = number.swap_bytes();
            }
        }
        Ok(())
    }

    pub fn vector(&mut self, name: &str, length: usize) -> Result<Vec<f32>> {
        let mut numbers = vec![0.0; length];
        self.read(name, 0, &mut numbers)?;
        Ok(numbers)
    }
}
