// The examples of the docs: a line that begins with "$ " is run, and the indented lines after it
// must be among its output, in that order.

#include <fmt/core.h>
#include <fstream>
#include <optional>

#include "harness/expectations.hpp"
#include "harness/processes.hpp"

namespace ibweave::testing {

TEST(Docs, ExamplesShowTheRealOutput) {
    const std::string path =
        fmt::format("PATH={}:{}", std::filesystem::path(IBWEAVE_COMMAND).parent_path().string(),
                    std::getenv("PATH"));
    unsigned lines_checked = 0;
    for (const auto& page : std::filesystem::directory_iterator(IBWEAVE_PROJECT "/docs")) {
        if (page.path().extension() != ".md") continue;
        const Scratch scratch;
        std::optional<std::string> output;
        std::ifstream text(page.path());
        for (std::string line; std::getline(text, line);) {
            if (line.starts_with("    $ ")) {
                output =
                    "\n" +
                    run(scratch, {"bash", "-c", "exec 2>&1; " + line.substr(6)}, {path}).output;
            } else if (!line.starts_with("    ")) {
                output.reset();
            } else if (output && line != "    ...") {
                const std::string shown = "\n" + line.substr(4);
                ASSERT_THAT(*output, HasSubstr(shown + "\n")) << page.path();
                output->erase(0, output->find(shown + "\n") + shown.size());
                ++lines_checked;
            }
        }
    }
    EXPECT_GT(lines_checked, 50U);
}

}  // namespace ibweave::testing
