//! The host primitives for input, output and arguments.

use std::io::{BufRead, BufReader, BufWriter, Read, Write};

use crate::{Environment, Error};

const STANDARD_ERROR: i64 = 2;

pub(crate) struct Streams<'a> {
    input: BufReader<&'a mut dyn Read>,
    output: BufWriter<&'a mut dyn Write>,
    errors: &'a mut dyn Write,
    pub arguments: &'a [Vec<u8>],
}

impl<'a> Streams<'a> {
    pub(crate) fn new(Environment { input, output, errors, arguments }: Environment<'a>) -> Self {
        let (input, output) = (BufReader::new(input), BufWriter::with_capacity(64 << 10, output));
        Streams { input, output, errors, arguments }
    }

    pub(crate) fn write(&mut self, stream: i64, bytes: &[u8]) -> Result<(), Error> {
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

    pub(crate) fn read_byte(&mut self) -> Result<Option<u8>, Error> {
        if self.input.buffer().is_empty() {
            self.flush()?;
        }
        let byte = self.input.fill_buf().map_err(Error::Input)?.first().copied();
        self.input.consume(byte.is_some().into());
        Ok(byte)
    }

    pub(crate) fn argument_byte(&self, argument: i64, index: i64) -> Option<u8> {
        self.arguments.get(argument as usize)?.get(index as usize).copied()
    }
}
