//! The program, run as a user runs it.

mod classify;
mod cluster;
mod contract;
mod reference;
mod study;
mod support;
