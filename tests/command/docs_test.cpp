// The manual's examples and links, and the man pages' lists of commands and options.

#include <fmt/format.h>

#include <optional>
#include <regex>
#include <set>

#include "harness/expectations.hpp"
#include "harness/processes.hpp"
#include "harness/text.hpp"

namespace ibweave::testing {

namespace {

using Path = std::filesystem::path;

std::vector<Path> manual_pages() {
    std::vector<Path> pages{"README.md", "CHANGELOG.md"};
    for (const Path& file : std::filesystem::directory_iterator(IBWEAVE_PROJECT "/docs")) {
        if (file.extension() == ".md") pages.push_back("docs" / file.filename());
    }
    return pages;
}

/// What the first group of `pattern` matches, anywhere in any line.
std::set<std::string> captures(const std::string& text, const char* pattern) {
    const std::regex expression(pattern);
    std::set<std::string> found;
    for (const std::string& line : lines_of(text))
        found.insert(std::sregex_token_iterator(line.begin(), line.end(), expression, 1), {});
    return found;
}

/// As GitHub makes them from the headings.
std::set<std::string> anchors_in(const Path& page) {
    std::set<std::string> anchors;
    for (const std::string& heading : captures(project_file(page), "^#+ (.*)")) {
        std::string anchor;
        for (const char letter : std::regex_replace(heading, std::regex("[^-\\w ]"), ""))
            anchor += letter == ' ' ? '-' : static_cast<char>(std::tolower(letter));
        anchors.insert(anchor);
    }
    return anchors;
}

std::string help_of(const Words& command) {
    Words arguments = command;
    arguments.emplace_back("--help");
    return run_ibweave(Scratch(), arguments).output;
}

}  // namespace

// A line that begins with "$ " is run, and the indented lines after it must be among its output,
// in that order.
TEST(Docs, ExamplesShowTheRealOutput) {
    const std::string path = fmt::format("PATH={}:{}", Path(IBWEAVE_COMMAND).parent_path().string(),
                                         std::getenv("PATH"));
    unsigned lines_checked = 0;
    for (const Path& page : manual_pages()) {
        const Scratch scratch;
        std::optional<std::string> output;
        for (const std::string& line : lines_of(project_file(page))) {
            if (line.starts_with("    $ ")) {
                const Outcome outcome =
                    run(scratch, {"bash", "-c", "exec 2>&1; " + line.substr(6)}, {path});
                output = "\n" + outcome.output;
            } else if (!line.starts_with("    ")) {
                output.reset();
            } else if (output && line != "    ...") {
                const std::string shown = "\n" + line.substr(4);
                ASSERT_THAT(*output, HasSubstr(shown + "\n")) << page;
                output->erase(0, output->find(shown + "\n") + shown.size());
                ++lines_checked;
            }
        }
    }
    EXPECT_GT(lines_checked, 50U);
}

TEST(Docs, NoLinkIsDead) {
    unsigned anchors_checked = 0;
    for (const Path& page : manual_pages()) {
        for (const std::string& link : captures(project_file(page), R"(\]\(([^)]+)\))")) {
            const std::string file = link.substr(0, link.find('#'));
            const Path target = file.empty() ? page : page.parent_path() / file;
            ASSERT_TRUE(exists(IBWEAVE_PROJECT / target)) << page << " links to " << link;
            if (file == link) continue;
            EXPECT_TRUE(anchors_in(target).contains(link.substr(file.size() + 1)))
                << page << " links to " << link;
            ++anchors_checked;
        }
    }
    EXPECT_GT(anchors_checked, 50U);
}

// With a second such line in opensm.conf, the first would stop working.
TEST(Docs, TheOnlyLineOfOptionsIsThatOfTheProductionExample) {
    std::size_t lines = 0;
    for (const Path& page : manual_pages())
        lines += occurrences(project_file(page), "\n    event_plugin_options ");
    EXPECT_EQ(lines, 1U);
    const std::string shown = replaced(project_file("docs/start.md"), "\n    ", "\n");
    for (const std::string name : {"opensm.conf", "ibweave.json"})
        EXPECT_THAT(shown, HasSubstr("\n\n" + project_file("examples/production/" + name) + "\n"));
}

TEST(Docs, TheManPagesHaveEveryCommandAndOptionAndNoOther) {
    const char* const option = R"((--[A-Za-z][-A-Za-z]*))";
    const std::string manual =
        project_file("docs/man/ibweave.1.scd") + project_file("docs/man/ibweave-research.1.scd");
    const std::set<std::string> commands = captures(help_of({}), "^  ([a-z]+)  ");
    ASSERT_GT(commands.size(), 20U);
    EXPECT_EQ(captures(manual, R"(^\*ibweave ([a-z]+)\*)"), commands);

    std::set<std::string> options = captures(help_of({}), option);
    for (const std::string& command : commands) options.merge(captures(help_of({command}), option));
    EXPECT_EQ(captures(manual, option), options);
}

TEST(Docs, TheVersionIsTheFirstInTheChangelog) {
    const std::string changelog = project_file("CHANGELOG.md");
    const std::string printed = run_ibweave(Scratch(), {"--version"}).output;
    EXPECT_EQ(changelog.find(replaced(printed, "ibweave ", "\n## ")), changelog.find("\n## "));
}

}  // namespace ibweave::testing
