"""Machines whose CUDA is at fault. The driver and nvcc are stand-ins."""

import json
import os
import subprocess

from class_support import FolderTest, write_tree

from grading.system import paths

DRIVER = """
#include <cstring>
extern "C" {{
int cuInit(int) {{ return {error}; }}
int cuDriverGetVersion(int* version) {{ *version = {version}; return 0; }}
int cuDeviceGet(int* device, int) {{ *device = 0; return 0; }}
int cuDeviceGetName(char* name, int, int) {{ std::strcpy(name, "Test GPU"); return 0; }}
int cuDeviceGetAttribute(int* value, int which, int) {{
  *value = which == 75 ? {capability} / 10 : {capability} % 10;
  return 0;
}}
int cuGetErrorString(int, const char** text) {{ *text = "its own words"; return 0; }}
}}
"""
NVCC = """#!/bin/sh
echo "$*" >>"$0.calls"
case $* in
  --version) echo 'Cuda compilation tools, release {release}, V{release}.1' ;;
  --list-gpu-code) printf 'sm_%s\\n' 75 80 100 90 ;;
  *'-o trial') printf '#!/bin/sh\\n{running}\\n' >trial && chmod +x trial ;;
  *) {compiling} ;;
esac
"""
REFUSING = (
    "case $* in *g++-7*) ;; *) echo 'host_config.h:132:2: error: #error -- unsupported GNU "
    "version! gcc versions later than 7 are not supported!'; exit 1;; esac"
)
GLIBC = (
    "echo '/usr/include/bits/mathcalls.h(79): error: exception specification is incompatible with "
    'that of previous function "{}" (declared at line 2601 of math_functions.h)\'; exit 1'
)


class MachineTest(FolderTest):
    def setUp(self):
        super().setUp()
        self.environment = {
            **os.environ,
            "PATH": f"{self.folder / 'bin'}:{os.environ['PATH']}",
            "LD_LIBRARY_PATH": f"{self.folder}:{os.environ.get('LD_LIBRARY_PATH', '')}",
        }

    def driver(self, version=13000, capability=90, error=0):
        source = DRIVER.format(version=version, capability=capability, error=error)
        command = ["g++", "-xc++", "-", "-shared", "-fPIC", "-o", self.folder / "libcuda.so.1"]
        subprocess.run(command, input=source, text=True, check=True)

    def program(self, name, text):
        write_tree(self.folder, {f"bin/{name}": text})
        (self.folder / "bin" / name).chmod(0o755)

    def nvcc(self, release="13.0", compiling="true", running="true"):
        self.program("nvcc", NVCC.format(release=release, compiling=compiling, running=running))


class Doctor(MachineTest):
    def doctor(self, status=0):
        environment = {**self.environment, "COURSE_BUILD_DIR": str(self.folder / "build")}
        return " ".join(self.course("doctor", env=environment, status=status).stdout.split())

    def test_no_driver(self):
        (self.folder / "libcuda.so.1").write_text("")  # Hides a real one.
        self.nvcc()
        self.assertRegex(self.doctor(), "nvcc compiles them too.* no NVIDIA driver is installed")

    def test_each_fault_is_named_with_its_remedy(self):
        for driver, nvcc, said in [
            ({}, {}, "they run on your Test GPU"),
            ({"version": 13000}, {"release": "13.2"}, "they run on your Test GPU"),
            ({"version": 12040}, {}, r"newer than the driver.*for CUDA 12\.4.*install CUDA 12\."),
            ({"version": 11080}, {}, r"newer than the driver.*Update the driver\."),
            ({"capability": 61}, {}, r"too old for CUDA 13\.0.*capability 6\.1.* 7\.5 and up"),
            ({}, {"release": "11.8"}, r"CUDA 11\.8 is too old.*12 or newer"),
            ({}, {"compiling": GLIBC.format("cospi")}, r"glibc.*Install CUDA 13\.\d or newer"),
            ({}, {"compiling": GLIBC.format("rsqrt")}, r"glibc.*Install CUDA 13\.2 or newer"),
            ({"error": 100}, {}, "its own words.*ask the scheduler"),
            ({"error": 803}, {}, "its own words.*Restart the machine"),
            ({}, {"running": "echo busy; exit 1"}, "a test kernel did not run.* busy"),
            ({}, {"compiling": REFUSING}, r"refuses a g\+\+ newer than 7.*Install g\+\+-7"),
            ({}, {"compiling": "echo cicc: not found; exit 1"}, "does not work.*cicc: not found"),
        ]:
            with self.subTest(said):
                self.driver(**driver)
                self.nvcc(**nvcc)
                self.assertRegex(self.doctor(), f"gives all the points.*{said}")

    def test_the_compiler_that_it_advises_is_then_used(self):
        self.driver()
        self.nvcc(compiling=REFUSING)
        self.program("g++-7", "")
        self.assertIn("they run on your Test GPU", self.doctor())

    def test_a_gpu_newer_than_the_toolkit_gets_the_newest_code_there_is(self):
        self.driver(capability=120)
        self.nvcc()
        self.assertIn("they run on your Test GPU", self.doctor())
        self.assertIn("-arch=sm_100", (self.folder / "bin/nvcc.calls").read_text())

    def test_it_follows_meson_configure_at_once(self):
        self.driver()
        self.nvcc(compiling="echo \"nvcc fatal : Unsupported gpu architecture 'sm_1'\"; exit 1")
        self.course("setup", env={**os.environ, "COURSE_BUILD_DIR": str(self.folder / "build")})
        for option, said in (("-Dgpu_arch=sm_1", "-Dgpu_arch names"), ("-Dnvcc=false",) * 2):
            self.run_here(["meson", "configure", "build", option])
            self.assertIn(said, self.doctor())

    def test_a_missing_tool_is_named_and_not_installed(self):
        self.program("ninja", "#!/bin/sh\nexit 1")
        self.program("apt-get", f"#!/bin/sh\ntouch '{self.folder}/installed'")
        self.assertIn("Missing Ninja", self.doctor(status=1))
        self.assertFalse((self.folder / "installed").exists())


class FallingBack(MachineTest):
    def test_a_broken_nvcc_fails_no_lesson_and_is_named(self):
        for text in ("#!/bin/sh\nexit 1", "#!/no/such/shell"):
            self.program("nvcc", text)
            printed = self.course("check", "3", "--solution", "--json", env=self.environment).stdout
            (lesson,) = json.loads(printed)["lessons"]
            said = {"status": "not-run", "detail": "nvcc does not work; see ./course doctor"}
            self.assertEqual((lesson["points"], lesson["beside"]["nvcc"]), (10, said))

    def beside_nvcc(self):
        printed = self.course("check", "3", "--solution", "--json", env=self.environment).stdout
        return json.loads(printed)["lessons"][0]["beside"]["nvcc"]

    def test_an_old_nvcc_is_set_aside_even_with_no_gpu(self):
        (self.folder / "libcuda.so.1").write_text("")
        self.nvcc(
            "11.5", compiling="case $* in *life.cu*) echo 'life.cu(1): error: no'; exit 1;; esac"
        )
        said = {"status": "not-run", "detail": "CUDA 11.5 is too old; see ./course doctor"}
        self.assertEqual(self.beside_nvcc(), said)

    def test_an_nvcc_that_passes_the_trial_and_then_breaks_fails_no_lesson(self):
        (self.folder / "libcuda.so.1").write_text("")
        for failure, said in (
            ("kill -9 $$", "killed"),
            ("echo '/usr/include/c++/11/bits/std_function.h(435): error: packs'", "std_function.h"),
        ):
            self.nvcc(compiling=f"case $* in *life.cu*) {failure}; exit 1;; esac")
            verdict = self.beside_nvcc()
            self.assertEqual(verdict["status"], "not-run")
            self.assertIn(said, verdict["detail"])

    def test_the_points_do_not_wait_for_nvcc(self):
        (self.folder / "libcuda.so.1").write_text("")
        go_on = self.folder / "go on"
        waiting = f'until [ -e "{go_on}" ]; do sleep 0.1; done'
        refusal = f'{waiting}; echo "life.cu(1): error: no"; exit 1'
        self.nvcc(compiling=f"case $* in *life.cu*) {refusal};; esac")
        command = [paths.ROOT / "course", "check", "3", "--solution"]
        with subprocess.Popen(command, env=self.environment, stdout=subprocess.PIPE) as check:
            self.assertRegex(check.stdout.readline(), rb"passed +10/10")
            go_on.touch()
            self.assertIn(b"Your points stand, but it fails with nvcc", check.stdout.read())
        self.assertEqual(check.returncode, 1)

    def test_run_uses_the_emulator_and_says_why(self):
        self.driver(version=12040)
        self.nvcc()
        arguments = "run --lesson 3 --solution --pattern glider --size 8x8 --generations 4"
        finished = self.course(*arguments.split(), env=self.environment)
        self.assertRegex(finished.stderr, "no GPU is used, because .* is newer than the driver")
        self.assertTrue(finished.stdout.endswith("generation 4 population 5\n"))
