#include <fmt/core.h>

#include <iostream>

#include "commands.hpp"
#include "formats/ibnetdiscover.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "topology/fat_tree.hpp"

namespace ibweave {

namespace {

unsigned parse_size(std::string_view text) {
    return static_cast<unsigned>(parse_count(text, "a size", 1, number(last_port)));
}

std::vector<unsigned> parse_size_list(std::string_view text) {
    std::vector<unsigned> sizes;
    for (std::size_t start = 0; start <= text.size();) {
        const std::size_t end = std::min(text.find(',', start), text.size());
        sizes.push_back(parse_size(text.substr(start, end - start)));
        start = end + 1;
    }
    return sizes;
}

FatTreeShape general_shape(const std::vector<std::string>& sizes) {
    if (sizes.size() < 2 || sizes.size() > 3) {
        throw InputError("fattree takes CHILDREN PARENTS [PARALLEL], such as 24,12,8 1,12,4 1,1,3");
    }
    const std::vector<unsigned> children = parse_size_list(sizes[0]);
    const std::vector<unsigned> parents = parse_size_list(sizes[1]);
    const std::vector<unsigned> parallel =
        sizes.size() == 3 ? parse_size_list(sizes[2]) : std::vector<unsigned>(children.size(), 1);
    if (parents.size() != children.size() || parallel.size() != children.size()) {
        throw InputError("each list needs one number for each level");
    }
    FatTreeShape shape;
    for (std::size_t level = 0; level < children.size(); ++level) {
        shape.levels.push_back({children[level], parents[level], parallel[level]});
    }
    return shape;
}

FatTreeShape parse_shape(const std::string& name, const std::vector<std::string>& sizes) {
    if (name == "fattree" || name == "pgft") return general_shape(sizes);
    if (name != "mport" && name != "kary") {
        throw InputError(
            fmt::format("there is no shape {}; choose from mport, kary, fattree", quote(name)));
    }
    if (sizes.size() != 2)
        throw InputError(fmt::format("{0} takes two numbers, such as {0} 8 3", name));
    return (name == "mport" ? mport_shape : kary_shape)(parse_size(sizes[0]), parse_size(sizes[1]));
}

}  // namespace

ExitCode generate(const GenerateOptions& options) {
    const Rate rate = parse_rate(options.rate);
    if (!rate.known())
        throw InputError(quote(options.rate) + " is not a rate such as 4xEDR or 2xNDR");
    const Inventory whole = generate_fat_tree(parse_shape(options.shape, options.sizes), rate);
    write_ibnetdiscover(std::cout, Fabric(wear_down(whole, options.wear)));
    return ExitCode::Sound;
}

}  // namespace ibweave
