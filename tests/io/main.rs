//! The readers and writers, on files as programs and people save them.

mod damage;
mod hdf5;
mod labels;
mod market;
mod real_files;
mod support;
mod tables;
mod tools;
mod writers;
