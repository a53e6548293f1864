// Under -rdc, each file calls a function with a name of its own, which nvlink would define. The
// linker makes them all aliases of this one, and an alias cannot lie in a shared library.
extern "C" {

void** __cudaRegisterFatBinary(void* fat_binary);

void cuda_emulator_register_file(void (*register_names)(void**), void* fat_binary) {
  register_names(__cudaRegisterFatBinary(fat_binary));
}

}  // extern "C"
