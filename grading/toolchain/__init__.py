"""Builds a lesson's file into a worker, with g++ for the emulator or with nvcc."""
