//! An Earley parser.
