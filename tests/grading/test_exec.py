"""`./course exec` as a command: its files, flags, cache, refusals and ways without nvcc."""

import os
import pty
import shutil

from class_support import write_tree
from exec_support import ExecTest, places, without_nvcc

HELLO = """\
#include <cstdio>
__global__ void greet() { printf("hello from %d\\n", threadIdx.x); }
int main() { greet<<<1, 2>>>(); cudaDeviceSynchronize(); }
"""
GREETING = "hello from 0\nhello from 1\n"
SEVERAL = {
    "my include, $HOME/scale.cuh": "__device__ int scaled(int* p);\nconstexpr int extra = 0;\n",
    "a b;c/kernels.cu": '#include "scale.cuh"\n__device__ int scaled(int* p) { return *p * TILE; }',
    "a b;c/host.cpp": "const char* label() { return LABEL; }\n",
    "main.cu": """\
#include <cstdio>
#include <cstdlib>
#include "scale.cuh"
const char* label();
__global__ void scale(int* p, int at) { *p = scaled(p + at) + extra; }
int main(int, char** words) {
  int *p, value = 0;
  if (std::scanf("%d", &value) != 1) return 9;
  cudaMalloc(&p, 4);
  cudaMemcpy(p, &value, 4, cudaMemcpyHostToDevice);
  scale<<<1, 1>>>(p, std::atoi(words[1]));
  cudaMemcpy(&value, p, 4, cudaMemcpyDeviceToHost);
  cudaFree(p);
  std::printf("%s %d %s\\n", label(), value, words[2]);
  return 3;
}
""",
}


class Building(ExecTest):
    def test_several_files_with_awkward_names_flags_arguments_and_input(self):
        write_tree(self.folder, SEVERAL)
        words = ["main.cu", "-I", "my include, $HOME", "a b;c/kernels.cu", "-DTILE=32"]
        words += ['-DLABEL="a, `b` $c"', "a b;c/host.cpp", "--"]
        run = self.exec(*words, "0", "--gpu", input="2", status=3)
        self.assertEqual((run.stdout, run.stderr), ("a, `b` $c 64 --gpu\n", ""))
        run = self.exec(*words, "1", "", input="2", status=3)
        self.assertIn(("a b;c/kernels.cu", 2), places(run.findings["out-of-bounds"]))
        self.assertEqual(len(list(self.folder.rglob("*.*"))), len(SEVERAL) + 1)

    def test_it_compiles_again_only_after_a_change_even_to_a_header(self):
        write_tree(self.folder, {"status.h": "#define STATUS 4\n"})
        logging = self.stand_in("as", f'echo >>"{self.folder}/log"\nexec {shutil.which("as")} "$@"')
        self.exec_text('#include "status.h"\nint main() { return STATUS; }', status=4)
        os.utime(self.folder / "main.cu")
        self.exec("main.cu", env=logging, status=4)
        self.assertFalse((self.folder / "log").exists())
        write_tree(self.folder, {"status.h": "#define STATUS 5\n"})
        self.exec("main.cu", env=logging, status=5)
        self.assertTrue((self.folder / "log").exists())

    def test_a_file_from_windows_runs_unchecked_too(self):
        text = '\ufeff#include "cuda/check.cuh"\r\n' + HELLO.replace("\n", "\r\n")
        self.assertEqual(self.exec_text(text, "--unchecked", status=0).stdout, GREETING)

    def test_nvcc_gets_the_flag_that_a_device_lambda_needs(self):
        text = "template <class F> __global__ void call(F f) { f(); }\n#include <cstdio>\n"
        text += 'int main() { call<<<1, 1>>>([] __device__() { printf("hi"); }); '
        self.assertEqual(
            self.exec_text(f"{text}cudaDeviceSynchronize(); }}", status=0).stdout, "hi"
        )

    def test_a_compile_error_names_the_users_line(self):
        self.assertIn(
            "\nmain.cu:2: error", self.exec_text("\nint main() { oops; }", status=1).stderr
        )

    def test_what_it_lacks_is_refused_by_name_before_the_run(self):
        for call, name in (("cublasCreate_v2", "cuBLAS"), ("cuInit", "the driver API")):
            text = f'#include <cstdio>\nextern "C" int {call}(int);\n'
            run = self.exec_text(f'{text}int main() {{ puts("ran"); return {call}(0); }}', status=1)
            self.assertIn(f"does not support {name} ({call})", run.stderr)
            self.assertEqual(run.stdout, "")

    def test_an_instruction_that_it_lacks_ends_the_run(self):
        run = self.exec_text(HELLO.replace("printf", 'asm("pmevent 1;"); printf'), status=1)
        self.assertIn("pmevent", run.stderr)
        self.assertEqual((run.stdout, places(run.findings["unsupported"])), ("", {("main.cu", 2)}))

    def test_a_long_kernel_ends_once_the_limit_is_raised(self):
        text = "__global__ void k() { for (volatile int i = 0; i < 9999; i = i + 1) {} }\n"
        text += "int main() { k<<<1, 1>>>(); return cudaDeviceSynchronize() != cudaSuccess; }"
        self.assertIn("--max-steps", self.exec_text(text, "--max-steps=999", status=1).stderr)
        self.exec("main.cu", "--max-steps=9999999", status=0)

    def test_bad_input_is_named(self):
        write_tree(self.folder, {"wide.cu": HELLO.encode("utf-16"), "ok.cu": HELLO, "EMPTY.CU": ""})
        for words, cause in (
            (["absent.cu"], "there is no file absent.cu"),
            (["wide.cu"], "UTF-16"),
            (["EMPTY.CU"], "has no main()"),
            (["ok.cu", "1024"], "arguments go after --"),
            (["ok.cu", "./ok.cu"], "named twice"),
            (["ok.cu", "-I", "nowhere"], "-I takes a folder"),
            (["ok.cu", "-D=1"], "-D takes NAME"),
            (["ok.cu", "--json", "ok.cu"], "ends in .json"),
        ):
            with self.subTest(cause):
                self.assertIn(cause, self.exec(*words, status=1).stderr)


class WithoutNvcc(ExecTest):
    needs_nvcc = False

    def test_the_source_executor_runs_it_and_says_what_that_limits(self):
        run = self.exec_text(HELLO, env=without_nvcc(self), status=0)
        self.assertEqual(run.stdout, GREETING)
        self.assertRegex(run.stderr, r"(?s)no CUB.*\./course setup --with nvcc")
        self.assertNotIn("[y/N]", run.stderr)

    def at_terminal(self, typed, environment):
        write_tree(self.folder, {"main.cu": HELLO})
        keyboard, terminal = pty.openpty()
        os.write(keyboard, typed)
        run = self.exec("main.cu", env=environment, stdin=terminal, stderr=terminal, status=0)
        self.assertEqual(run.stdout, GREETING)
        shown = os.read(keyboard, 1 << 16).decode()
        os.close(keyboard), os.close(terminal)
        return shown

    def test_at_a_terminal_it_asks_once(self):
        environment = without_nvcc(self)
        self.assertRegex(self.at_terminal(b"n\n", environment), r"(?s)licence.*\[y/N\]")
        self.assertNotIn("[y/N]", self.at_terminal(b"y\n", environment))

    def test_offline_a_yes_falls_back_and_leaves_no_half_of_a_compiler(self):
        offline = {**without_nvcc(self), "PIP_NO_INDEX": "1"}
        self.assertIn("Are you online?", self.at_terminal(b"y\n", offline))
        self.assertEqual(list((self.folder / "own").glob("**/nvcc*")), [])

    def test_gpu_says_what_is_missing(self):
        write_tree(self.folder, {"main.cu": HELLO})
        said = self.course("exec", "main.cu", "--gpu", env=without_nvcc(self), status=1).stderr
        self.assertRegex(said, "--gpu needs a GPU, but .*nvcc")
