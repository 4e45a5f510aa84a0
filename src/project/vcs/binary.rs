//! Reading the binary files of git and jj as streams.

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::path::Path;

/// The longest name or field.
pub const FIELD_LIMIT: u64 = 64 * 1024;

/// `None` if there is no such file. A pipe or a device is an error, not a wait.
pub fn open(file: &Path) -> io::Result<Option<BufReader<File>>> {
    match file.metadata() {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        Ok(metadata) if !metadata.is_file() => Err(ErrorKind::InvalidData.into()),
        _ => Ok(Some(BufReader::new(File::open(file)?))),
    }
}

pub fn array<const N: usize>(reader: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    reader.read_exact(&mut bytes)?;
    Ok(bytes)
}

pub fn bytes(reader: &mut impl Read, length: usize) -> io::Result<Vec<u8>> {
    if length as u64 > FIELD_LIMIT {
        return Err(ErrorKind::InvalidData.into());
    }
    let mut bytes = vec![0; length];
    reader.read_exact(&mut bytes)?;
    Ok(bytes)
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Seven bits to a byte, the highest first, with one added for each byte that follows.
pub fn git_number(reader: &mut impl Read) -> io::Result<usize> {
    let mut number = 0;
    for _ in 0..4 {
        let [byte] = array(reader)?;
        number = number << 7 | usize::from(byte & 0x7f);
        if byte < 0x80 {
            return Ok(number);
        }
        number += 1;
    }
    Err(ErrorKind::InvalidData.into())
}

/// The next field of a protocol buffer that has this number and holds bytes or a message.
pub fn protobuf_field(reader: &mut impl BufRead, wanted: u64) -> io::Result<Option<Vec<u8>>> {
    while !reader.fill_buf()?.is_empty() {
        let (tag, number) = (protobuf_number(reader)?, protobuf_number(reader)?);
        match tag & 7 {
            0 => {}
            2 if tag >> 3 == wanted => return bytes(reader, number as usize).map(Some),
            2 => drop(bytes(reader, number as usize)?),
            _ => return Err(ErrorKind::InvalidData.into()),
        }
    }
    Ok(None)
}

/// Seven bits to a byte, the lowest first.
fn protobuf_number(reader: &mut impl Read) -> io::Result<u64> {
    let mut number = 0;
    for shift in (0..64).step_by(7) {
        let [byte] = array(reader)?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok(number);
        }
    }
    Err(ErrorKind::InvalidData.into())
}
