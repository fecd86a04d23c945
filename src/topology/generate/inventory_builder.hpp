#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "fabric/inventory.hpp"
#include "topology/generate/fat_tree.hpp"

namespace ibweave {

/// Puts a fabric together part by part. Each cable takes a new port at either end. The step that
/// would overfill a switch or a subnet throws InputError, so that no size takes long to refuse.
class InventoryBuilder {
public:
    using Switches = std::vector<SwitchIndex>;

    explicit InventoryBuilder(Rate rate) : rate_(rate) {}

    SwitchIndex add_switch(std::string name);

    /// Each is named by `prefix` and a number from 0.
    Switches add_switches(std::string_view prefix, unsigned count);

    /// Returns its switches level by level, from the leaves up. Their names begin with `prefix`.
    std::vector<Switches> add_tree(std::string_view prefix, const FatTreeShape& shape);

    void add_hosts(SwitchIndex at, unsigned count);
    void add_named_host(SwitchIndex at, std::string description);

    void connect(SwitchIndex one, SwitchIndex other, unsigned cables = 1);
    void connect_all(const Switches& lower, const Switches& upper, unsigned cables = 1);

    /// Throws InputError unless the fabric is in one piece and has a host.
    Inventory finish() &&;

private:
    SwitchPort new_port(SwitchIndex at);

    Rate rate_;
    Inventory inventory_;
};

/// Hands out some switches one after another, and then again from the first.
class SwitchRotation {
public:
    explicit SwitchRotation(std::vector<SwitchIndex> switches) : switches_(std::move(switches)) {}

    SwitchIndex next() { return switches_[taken_++ % switches_.size()]; }

private:
    std::vector<SwitchIndex> switches_;
    std::size_t taken_ = 0;
};

/// These give each part the next GUID, and each host the next name. No port has a LID.
void add_generated_switch(Inventory& inventory, std::string name, unsigned ports);
void add_generated_host(Inventory& inventory, SwitchPort place, Rate rate);

/// Throws InputError unless a subnet can have so many.
void require_room_for(std::uint64_t switches, std::uint64_t hosts, std::uint64_t ports_on_a_switch);

}  // namespace ibweave
