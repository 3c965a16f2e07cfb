//! The host primitives: input, output, arguments and mathematics.

use std::io::{BufRead, BufReader, BufWriter, Read, Write};

use lectern_ir::Host;

use crate::bytecode::slice_length;
use crate::machine::Machine;
use crate::memory::Memory;
use crate::{Environment, Error, Fault};

const STANDARD_ERROR: i64 = 2;

impl Machine<'_> {
    /// Runs a primitive on the first registers, and gives its result.
    pub(crate) fn call_host(&mut self, host: Host) -> Result<i64, Error> {
        let [first, second, start, count] = [0, 1, 2, 3].map(|register| *self.register(register));
        let byte_or_end = |byte: Option<u8>| byte.map_or(-1, i64::from);
        let [x, y] = [first, second].map(|bits| f64::from_bits(bits as u64));
        let float = |result: f64| Ok(result.to_bits() as i64);
        match host {
            Host::Sin => float(libm::sin(x)),
            Host::Cos => float(libm::cos(x)),
            Host::Tan => float(libm::tan(x)),
            Host::Exp => float(libm::exp(x)),
            Host::Log => float(libm::log(x)),
            Host::Atan2 => float(libm::atan2(x, y)),
            Host::Pow => float(libm::pow(x, y)),
            Host::Write => {
                let is_inside = start >= 0 && count >= 0 && start + count <= slice_length(second);
                let mut memory = Memory(&mut self.memory);
                match memory.range((second as u32).wrapping_add(start as u32), count as u64) {
                    Ok(bytes) if is_inside => self.streams.write(first, bytes).map(|()| 0),
                    _ if count == 0 => self.streams.write(first, &[]).map(|()| 0),
                    _ => Err(self.fault(Fault::BadAddress)),
                }
            }
            Host::WriteByte => self.streams.write(first, &[second as u8]).map(|()| 0),
            Host::ReadByte => self.streams.read_byte().map(byte_or_end),
            Host::ArgumentCount => Ok(self.streams.arguments.len() as i64),
            Host::ArgumentByte => Ok(byte_or_end(self.streams.argument_byte(first, second))),
            _ => Err(self.fault(Fault::BadCall)),
        }
    }
}

/// The environment, with its buffers.
pub(crate) struct Streams<'a> {
    input: BufReader<&'a mut dyn Read>,
    output: BufWriter<&'a mut dyn Write>,
    errors: &'a mut dyn Write,
    arguments: &'a [Vec<u8>],
}

impl<'a> Streams<'a> {
    pub(crate) fn new(Environment { input, output, errors, arguments }: Environment<'a>) -> Self {
        let (input, output) = (BufReader::new(input), BufWriter::with_capacity(64 << 10, output));
        Streams { input, output, errors, arguments }
    }

    fn write(&mut self, stream: i64, bytes: &[u8]) -> Result<(), Error> {
        if stream == STANDARD_ERROR {
            self.flush()?;
            self.errors.write_all(bytes).map_err(Error::Output)
        } else {
            self.output.write_all(bytes).map_err(Error::Output)
        }
    }

    pub(crate) fn flush(&mut self) -> Result<(), Error> {
        self.output.flush().map_err(Error::Output)
    }

    fn read_byte(&mut self) -> Result<Option<u8>, Error> {
        if self.input.buffer().is_empty() {
            self.flush()?;
        }
        let byte = self.input.fill_buf().map_err(Error::Input)?.first().copied();
        self.input.consume(byte.is_some().into());
        Ok(byte)
    }

    fn argument_byte(&self, argument: i64, index: i64) -> Option<u8> {
        self.arguments.get(argument as usize)?.get(index as usize).copied()
    }
}
