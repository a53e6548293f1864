"""A generated class for the similarity report: honest answers, and copies in disguise.

A language model wrote each gap's answers, with sight of the solution and the hints. A student takes
one for each gap by chance, so a large class holds honest twins, which a real one has fewer of.
"""

import random
import re

import answers

from grading.lessons.starter import BEGIN, END, STARTER, read_source

_COPY = [
    "CUDA_CHECK(cudaMemcpy({0}, {1}, {2}, cudaMemcpy{3}));",
    "const auto size = {2};\nCUDA_CHECK(cudaMemcpy({0}, {1}, size, cudaMemcpy{3}));",
    "cudaError_t status = cudaMemcpy({0}, {1}, {2}, cudaMemcpy{3});\nCUDA_CHECK(status);",
    "CUDA_CHECK(cudaMemcpy({0}, {1}, {2}, cudaMemcpyDefault));",
]


def _copies(*arguments):
    return [form.format(*arguments) for form in _COPY]


# By lesson, the answers to each gap in the file's order. The first is what the hints lead to.
GAPS = {
    "01": [
        [
            (
                "for (int y = 0; y < height_; ++y) for (int x = 0; x < width_; ++x)\n"
                "next_[y][x] = next_state(current_[y][x], "
                "count_neighbours(current_, width_, height_, x, y));\nstd::swap(current_, next_);"
            ),
            (
                "for (int i = 0; i < height_; i++) { for (int j = 0; j < width_; j++) {\n"
                "int n = count_neighbours(current_, width_, height_, j, i);\n"
                "next_[i][j] = next_state(current_[i][j], n); } }\n"
                "auto old = current_; current_ = next_; next_ = old;"
            ),
            (
                "for (int i = 0; i < width_ * height_; ++i) { int x = i % width_, y = i / width_;\n"
                "Cell was = current_[y][x];\n"
                "next_[y][x] = next_state(was, "
                "count_neighbours(current_, width_, height_, x, y)); }\n"
                "std::swap(next_, current_);"
            ),
            (
                "for (int y = 0; y < height_; ++y) { Cell* out = next_[y];\n"
                "for (int x = 0; x != width_; ++x) {\n"
                "const int n = count_neighbours(current_, width_, height_, x, y);\n"
                "*out++ = next_state(current_[y][x], n); } }\nstd::swap(current_, next_);"
            ),
        ],
        [
            (
                "for (int row = y - 1; row <= y + 1; ++row) {\n"
                "for (int column = x - 1; column <= x + 1; ++column) {\n"
                "const bool on_board = row >= 0 && row < height && column >= 0 && column < width;\n"
                "const bool is_centre = row == y && column == x;\n"
                "if (on_board && !is_centre) neighbours += board[row][column]; } }"
            ),
            (
                "for (int dy = -1; dy <= 1; dy++) for (int dx = -1; dx <= 1; dx++) {\n"
                "if (dx == 0 && dy == 0) continue;\nint nx = x + dx, ny = y + dy;\n"
                "if (nx < 0 || ny < 0 || nx >= width || ny >= height) continue;\n"
                "neighbours += board[ny][nx]; }"
            ),
            (
                "for (int r = std::max(y - 1, 0); r < std::min(y + 2, height); ++r)\n"
                "for (int c = std::max(x - 1, 0); c < std::min(x + 2, width); ++c)\n"
                "neighbours += board[r][c];\nneighbours -= board[y][x];"
            ),
            (
                "for (int k = 0; k < 9; ++k) { int r = y + k / 3 - 1; int c = x + k % 3 - 1;\n"
                "if (k != 4 && 0 <= r && r < height && 0 <= c && c < width && board[r][c])\n"
                "++neighbours; }"
            ),
            (
                "auto at = [&](int c, int r) {\n"
                "return c < 0 || c >= width || r < 0 || r >= height ? 0 : board[r][c]; };\n"
                "for (int d : {-1, 0, 1}) neighbours += at(x + d, y - 1) + at(x + d, y + 1);\n"
                "neighbours += at(x - 1, y) + at(x + 1, y);"
            ),
        ],
        ["if (alive && neighbours == 2) return 1;", "if (neighbours == 2) return alive;"],
    ],
    "08": [
        [
            (
                "board[layout.index(x, y)] = board[layout.index((x + "
                "layout.width) % layout.width,\n"
                "(y + layout.height) % layout.height)];"
            ),
            (
                "int sx = x, sy = y;\nif (x < 0) sx = layout.width - 1;\n"
                "if (x == layout.width) sx = 0;\nif (y < 0) sy = layout.height - 1;\n"
                "if (y == layout.height) sy = 0;\n"
                "board[layout.index(x, y)] = board[layout.index(sx, sy)];"
            ),
            (
                "int from_x = x == -1 ? layout.width - 1 : x == layout.width ? 0 : x;\n"
                "int from_y = y == -1 ? layout.height - 1 : y == layout.height ? 0 : y;\n"
                "Cell value = board[layout.index(from_x, "
                "from_y)];\nboard[layout.index(x, y)] = value;"
            ),
            (
                "auto wrap = [](int v, int n) { return (v % n + n) % n; };\n"
                "board[layout.index(x, y)] =\n"
                "board[layout.index(wrap(x, layout.width), wrap(y, layout.height))];"
            ),
            (
                "const int w = layout.width, h = layout.height;\nauto to = layout.index(x, y);\n"
                "auto from = layout.index((w + x) % w, (h + y) % h);\nboard[to] = board[from];"
            ),
        ],
        [
            (
                "const int i = blockIdx.x * blockDim.x + "
                "threadIdx.x;\nif (i < layout.width + 2) {\n"
                "fill_ghost(board, layout, i - 1, -1);\n"
                "fill_ghost(board, layout, i - 1, layout.height); }\nif (i < layout.height) {\n"
                "fill_ghost(board, layout, -1, i);\nfill_ghost(board, layout, layout.width, i); }"
            ),
            (
                "int t = threadIdx.x + blockIdx.x * blockDim.x - 1;\nif (t <= layout.width)\n"
                "for (int y : {-1, layout.height}) fill_ghost(board, layout, t, y);\n"
                "if (t >= 0 && t < layout.height)\n"
                "for (int x : {-1, layout.width}) fill_ghost(board, layout, x, t);"
            ),
            (
                "int id = blockDim.x * blockIdx.x + threadIdx.x;\nint w = layout.width;\n"
                "int h = layout.height;\n"
                "if (id < w) { fill_ghost(board, layout, id, -1); "
                "fill_ghost(board, layout, id, h); }\n"
                "if (id < h) { fill_ghost(board, layout, -1, id); "
                "fill_ghost(board, layout, w, id); }\n"
                "if (id < 4) fill_ghost(board, layout, id & 1 ? w : -1, id & 2 ? h : -1);"
            ),
            (
                "const int k = blockIdx.x * blockDim.x + threadIdx.x;\n"
                "for (int side = 0; side < 2; ++side) {\n"
                "if (k <= layout.height + 1)\n"
                "fill_ghost(board, layout, side ? layout.width : -1, k - 1);"
                "\nif (k < layout.width) fill_ghost(board, layout, k, side ? layout.height : -1); }"
            ),
            (
                "int n = blockIdx.x * blockDim.x + threadIdx.x;\n"
                "auto fill = [&](int x, int y) { fill_ghost(board, layout, x, y); };\n"
                "if (n < layout.height) fill(-1, n), fill(layout.width, n);\n"
                "if (n >= layout.width + 2) return;\n--n;\nfill(n, -1);\nfill(n, layout.height);"
            ),
        ],
        _copies("current_.get()", "staging_.get()", "bytes()", "HostToDevice"),
        _copies("staging_.get()", "current_.get()", "bytes()", "DeviceToHost"),
        [
            (
                "for (int generation = 0; generation < generations; ++generation) {\n"
                "if (wraps_) launch_ghosts();\nlaunch_step();\nstd::swap(current_, next_); }\n"
                "CUDA_CHECK(cudaDeviceSynchronize());"
            ),
            (
                "while (generations-- > 0) { if (wraps_) { launch_ghosts(); }\nlaunch_step();\n"
                "current_.swap(next_); }\nCUDA_CHECK(cudaDeviceSynchronize());"
            ),
            (
                "for (int left = generations; left; --left) { if "
                "(wraps_ == true) launch_ghosts();\n"
                "launch_step();\nauto old = std::move(current_);\ncurrent_ = std::move(next_);\n"
                "next_ = std::move(old); }\nCUDA_CHECK(cudaStreamSynchronize(0));"
            ),
        ],
    ],
}
_GAP = re.compile(rf"(?s){BEGIN}.*?{END}")
_KEPT = re.compile(
    r"if|else|for|while|continue|return|struct|class|template|typename|using|sizeof|const|constexpr"
    r"|auto|int|bool|void|std|swap|min|max|\w+_cast|(thread|block|grid)(Idx|Dim)|dim3|mem(set|cpy)"
    r"|CUDA_CHECK|(cuda|atomic)[A-Z]\w*|__\w+|true|false|include|pragma|unroll|new|delete|this"
    r"|static|inline|do|switch|case|break|warpSize"
)


def without_comments(text):
    return re.sub(r"//.*", "", text)


def honest(lesson, chance, *, follows_hints=False):
    answers = iter(GAPS[lesson.number])
    choose = (lambda some: some[0]) if follows_hints else chance.choice
    text = _GAP.sub(lambda _: choose(next(answers)), read_source(lesson.solution_file))
    return re.sub(rf" *{STARTER}.*\n", "", text)


def disguised(text, chance):
    """New names, constants, comments, layout and order of functions. It need not compile."""
    parts = re.split(r"(?m)(?<=^\}\n)|(?<=^\};\n)", without_comments(text))
    chance.shuffle(parts)
    names = {}

    def changed(found):
        if found[0][0].isdigit():
            return str(chance.randrange(9))
        new = f"v{chance.randrange(10**6)}"
        return found[0] if _KEPT.fullmatch(found[0]) else names.setdefault(found[0], new)

    text = re.sub(r"\w+", changed, re.sub(r"#include.*|\bconst ", "", "".join(parts)))
    text = re.sub(r"\s*([-+=,(){])\s*(?=\w)", r"\1", re.sub(r"\+\+(\w+)", r"\1++", text))
    return text.replace("{", "\n{\n").replace(";\n", "; /* mine */\n")


def version(style, chance):
    """The rule and the sum of one student's version, in a style: two numbers up to 3."""
    weights = chance.sample([0, 0, 1, 1, 1, 2, 2, 3], 8)
    places = [(dx, dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dx or dy]
    at = "cell_at(board, layout, x{:+}, y{:+})".format
    terms = [
        f"{weight} * " * (weight > 1) + at(*place).replace("+0", "")
        for weight, place in zip(weights, places, strict=True)
        if weight
    ]
    table = ", ".join(map(str, [*weights[:4], 0, *weights[4:]]))
    sums = [
        f"return {' + '.join(terms)};",
        "int n = 0;\n" + "".join(f"n += {term};\n" for term in terms) + "return n;",
        (
            f"const int weight[9] = {{{table}}};\nint n = 0;\nfor (int k = 0; k < 9; ++k)\n"
            "n += weight[k] * cell_at(board, layout, x + k % 3 - 1, y + k / 3 - 1);\nreturn n;"
        ),
        (
            f"int w[3][3] = {{{table}}};\nint sum = 0;\nfor (int dy = -1; dy <= 1; ++dy)\n"
            "for (int dx = -1; dx <= 1; ++dx)\n"
            "sum += w[dy + 1][dx + 1] * cell_at(board, layout, x + dx, y + dy);\nreturn sum;"
        ),
    ]
    rules = [
        "if (alive) return n == {} || n == {} || n == {};\nreturn n == {} || n == {} || n == {};",
        "return alive ? (n == {} || n == {} || n == {}) : (n == {} || n == {} || n == {});",
        (
            "int stays = 1 << {} | 1 << {} | 1 << {}, born = 1 << {} | 1 << {} | 1 << {};\n"
            "return (alive ? stays : born) >> n & 1;"
        ),
        (
            "switch (n) {{ case {}: case {}: case {}: return alive;\n"
            "case {}: case {}: case {}: return !alive; }}\nreturn 0;"
        ),
    ]
    edge = chance.choice(["y < 0", "x < 0", "y >= layout.height"])
    return (
        f"__device__ int weighted(const Cell* board, Layout layout, int x, int y) {{\n"
        f"if ({edge}) return 1;\n"
        f"{sums[style[0]]}\n}}\n__device__ Cell rule(Cell alive, int n) {{\n"
        f"{rules[style[1]].format(*chance.sample(range(10), 6))}\n}}\n"
    )


def individual_answers(lesson):
    """The right answers in tests/unseen. Each is an edit, and keeps the rest of the solution."""
    right = (one for one in answers.unseen() if one.edit.fields["is"] == "right")
    return [without_comments(one.text()) for one in right if one.lesson == lesson]


def generated_class(lesson, size, seed=1):
    """Texts by student, for lesson 08. 000 copies 001, and one in 30, from 002, the solution."""
    chance = random.Random(seed)
    texts = [honest(lesson, chance) for _ in range(size)]
    texts[1] = individual_answers(lesson)[-1]
    texts[0] = disguised(texts[1], chance)
    for number in range(2, size, 30):
        texts[number] = disguised(read_source(lesson.solution_file), chance)
    return {f"Student {number:03}": text for number, text in enumerate(texts)}
