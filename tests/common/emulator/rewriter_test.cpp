#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>
#include <regex>
#include <sstream>
#include <string>
#include <vector>

#include "emulator/source/rewriter/rewrite.hpp"

namespace cuda_emulator::rewriter {
namespace {

std::string without_blanks(std::string code) {
  std::erase(code, ' ');
  return code;
}

std::string rewritten(const std::string& code) {
  return without_blanks(
      std::regex_replace(rewrite(code), std::regex("::cuda_emulator::abi::"), ""));
}

std::vector<std::string> lines_of(const std::string& code) {
  std::vector<std::string> lines;
  std::istringstream stream(code);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

int occurrences(const std::string& code, const std::string& part) {
  int count = 0;
  for (auto at = code.find(part); at != std::string::npos; at = code.find(part, at + 1)) ++count;
  return count;
}

TEST(Rewriter, TurnsALaunchIntoOneExpression) {
  EXPECT_EQ(rewritten("k<<<a, b>>>(x);"), "(configure(a,b),k(x));");
  EXPECT_EQ(rewritten("k << <a, b >> > (x);"), "(configure(a,b),k(x));");
  EXPECT_EQ(rewritten("else k<<<n >> 1, 2>>>();"), "else(configure(n>>1,2),k());");
}

TEST(Rewriter, FindsWhereTheKernelsNameStarts) {
  EXPECT_EQ(rewritten("; ns::k<T<int>, 2><<<1, 1>>>();"), ";(configure(1,1),ns::k<T<int>,2>());");
  EXPECT_EQ(rewritten("if (c) table[i]<<<1, 1>>>();"), "if(c)(configure(1,1),table[i]());");
}

TEST(Rewriter, TellsShiftsAndComparisonsFromATemplatesBrackets) {
  EXPECT_EQ(rewritten("; k<1 << 3><<<1, 1>>>();"), ";(configure(1,1),k<1<<3>());");
  for (const std::string value : {"1 << 3", "n << 1", "n < 3", "n <= 3", "n >= 3", "(n > 3)"}) {
    const std::string head = "template <int n, int m = " + value + "> ";
    EXPECT_EQ(occurrences(rewritten(head + "__global__ void k() {}"), "(\"k\","), 1) << value;
    EXPECT_EQ(rewritten(head + "__device__ int f() { return m; }"),
              without_blanks(head + "int f() { return m; }"));
  }
}

TEST(Rewriter, CopiesOnlyStructsThatACallTakesFromMemoryOrLeavesThere) {
  const auto body = [](const std::string& code) {
    const std::string all = rewritten(
        "struct S {}; using T = S; __device__ T f(T a, const S& b, int c); "
        "__device__ void g(S* p, S& r, S s) {" +
        code + "}");
    return all.substr(all.rfind("Ss){") + 4);
  };
  EXPECT_EQ(body("f(p[0], p[1], p[2]);"), "f(loaded(p[0]),p[1],p[2]);}");
  EXPECT_EQ(body("*p = f(r, s, 0);"), "*p=returned(f(loaded(r),s,0));}");
  for (const char* plain :
       {"const S& k = f(s, s, 0);", "S* k = f({p[0]}, s, 0);", "auto& [a, b] = f(s, s, 0);"}) {
    EXPECT_EQ(body(plain), without_blanks(plain) + "}");
  }
}

// Each is one line, and a random program is many of them.
constexpr std::array untouchable{
    "// k<<<1, 1>>>(); __shared__ int x;",
    "/* __global__ void k() { */",
    R"(puts("k<<<1, 1>>>(\" __shared__");)",
    R"-(auto raw = R"x(k<<<1, 1>>>(); )" __device__)x";)-",
    R"(char quote = '"', brace = '{';)",
    "int big = 1'000 << 2 >> 1;",
    "std::vector<std::vector<std::pair<int, int>>>(3);",
    "operator<<<int>(out, std::pair<int, A<B<int>>>());",
    "int my__shared__name = a < b;",
};
constexpr std::array<const char*, 4> callees{"k", "ns::k", "k<A<int>, 3>", "(*pointer)"};
constexpr std::array<const char*, 4> shapes{"1, 1", "dim3(n >> 1, 2), b", "g, b, f<A<int>>(), s",
                                            "n > 2 ? 1 : 2, 32"};
constexpr std::array<const char*, 4> gaps{"", " ", "\n", " /* >>> */ "};
constexpr std::array<const char*, 3> variables{
    "__shared__ int a[4][4], b;", "extern __shared__ float all[];", "static __shared__\nT<3> c;"};

class Chooser {
 public:
  explicit Chooser(unsigned seed) : random_(seed) {}
  std::size_t below(std::size_t limit) { return random_() % limit; }
  std::string one_of(const auto& choices) { return choices.at(below(choices.size())); }

 private:
  std::mt19937 random_;
};

TEST(Rewriter, ChangesEveryLaunchAndNothingElseAndMovesNoLine) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    Chooser choose(seed);
    std::string program = "__global__ void k(int n) {\n";
    int launches = 0;
    for (int i = 0; i < 12; ++i) {
      if (choose.below(2) == 0) program += choose.one_of(untouchable) + "\n";
      if (choose.below(4) == 0) program += choose.one_of(variables) + "\n";
      if (choose.below(2) == 0) continue;
      ++launches;
      for (const std::string& piece :
           {choose.one_of(callees), std::string("<<"), std::string("<"), choose.one_of(shapes),
            std::string(">>"), std::string(">"), std::string("(x, \")\");")}) {
        program += piece + choose.one_of(gaps);
      }
      program += "\n";
    }
    program += "}\n";
    SCOPED_TRACE(program);

    const std::string result = rewrite(program);
    const std::vector<std::string> before = lines_of(program);
    const std::vector<std::string> after = lines_of(result);
    ASSERT_EQ(after.size(), before.size());
    for (std::size_t line = 0; line < before.size(); ++line) {
      if (std::ranges::count(untouchable, before[line]) > 0) {
        ASSERT_EQ(after[line], before[line]);
      }
    }
    ASSERT_EQ(occurrences(result, "::configure("), launches);
    ASSERT_EQ(rewrite(result), result) << "some CUDA syntax is left";
  }
}

TEST(Rewriter, KeepsTheLinesOfAnyJumbleSoThatTheCompilerCanExplainIt) {
  constexpr std::array pieces{"<<<",
                              ">>>",
                              "<",
                              ">",
                              "(",
                              ")",
                              "{",
                              "}",
                              "[",
                              "]",
                              ";",
                              ",",
                              "=",
                              "k",
                              "::",
                              "\n",
                              "\"",
                              "'",
                              "/*",
                              "*/",
                              "&",
                              "extern",
                              "template",
                              "__shared__",
                              "__global__",
                              "__device__",
                              "__constant__",
                              "__launch_bounds__",
                              "alignas"};
  for (unsigned seed = 0; seed < 5000; ++seed) {
    Chooser choose(seed);
    std::string jumble;
    for (std::size_t i = choose.below(30); i > 0; --i) jumble += choose.one_of(pieces) + " ";
    ASSERT_EQ(occurrences(rewrite(jumble), "\n"), occurrences(jumble, "\n")) << jumble;
  }
}

}  // namespace
}  // namespace cuda_emulator::rewriter
