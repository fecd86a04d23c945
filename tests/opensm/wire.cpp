#include "opensm/wire.hpp"

namespace ibweave::testing {

namespace {

SwitchIndex destination_of(const umad_smp& smp, const Fabric& fabric, SwitchIndex at) {
    for (unsigned hop = 1; hop <= smp.hop_cnt; ++hop) {
        at = fabric.link_at(at, Port{smp.initial_path[hop]}).peer_switch;
        if (at == no_index) throw std::runtime_error("a directed route leaves the fabric");
    }
    return at;
}

void write_lft_block(const umad_smp& smp, SwitchIndex at, Lfts& lfts) {
    for (unsigned offset = 0; offset < lft_block_size; ++offset) {
        const auto lid = static_cast<Lid>(be32toh(smp.attr_mod) * lft_block_size + offset);
        if (lid != no_lid && lid <= lfts.highest_lid())
            lfts.column(lid)[at] = Port{smp.data[offset]};
    }
}

void write_mft_block(const umad_smp& smp, SwitchIndex at, Mfts& mfts) {
    const unsigned block = be32toh(smp.attr_mod) & 0x1ff;
    const unsigned position = be32toh(smp.attr_mod) >> 28;
    for (std::size_t offset = 0; offset < 32; ++offset) {
        MulticastTree& tree =
            mfts[first_multicast_lid + (32 * block + static_cast<unsigned>(offset))];
        const unsigned mask = smp.data[2 * offset] << 8 | smp.data[2 * offset + 1];
        for (unsigned bit = 0; bit < 16; ++bit) {
            const SwitchPort output{at, static_cast<Port>(16 * position + bit)};
            std::erase(tree, output);
            if ((mask >> bit & 1) != 0) tree.insert(std::ranges::lower_bound(tree, output), output);
        }
    }
    std::erase_if(mfts, [](const auto& entry) { return entry.second.empty(); });
}

bool holds_lft_block(const umad_smp& smp, SwitchIndex at, const Lfts& lfts) {
    Lfts written = lfts;
    write_lft_block(smp, at, written);
    return written == lfts;
}

std::vector<WireRecord> writes_and_answers_in(std::span<const WireRecord> recording) {
    std::vector<WireRecord> packets(recording.begin(), recording.end());
    std::erase_if(packets, [](const WireRecord& packet) {
        return packet.is_sent ? !packet.is_a_table_write() : !packet.is_about_a_table();
    });
    return packets;
}

/// ibsim discards what is still queued from a client that has died, so a write with no answer may
/// or may not have arrived.
std::set<std::uint32_t> lost_writes(std::span<const WireRecord> packets, const Fabric& fabric,
                                    SwitchIndex sm, const Lfts& end) {
    std::set<std::uint32_t> lost;
    std::set<std::uint32_t> answered;
    for (const WireRecord& packet : packets) {
        if (packet.is_void) lost.insert(id_of(packet.smp));
        if (!packet.is_sent) answered.insert(id_of(packet.smp));
    }
    for (const WireRecord& packet : packets) {
        if (lost.contains(id_of(packet.smp)) || answered.contains(id_of(packet.smp))) continue;
        if (packet.is_about_an_lft() &&
            !holds_lft_block(packet.smp, destination_of(packet.smp, fabric, sm), end))
            lost.insert(id_of(packet.smp));
    }
    return lost;
}

}  // namespace

void write_block(const WireRecord& write, SwitchIndex at, Installed& tables) {
    if (write.is_about_an_lft())
        write_lft_block(write.smp, at, tables.lfts);
    else
        write_mft_block(write.smp, at, tables.mfts);
}

std::vector<Installed> stages_on_the_wire(std::span<const WireRecord> recording,
                                          const Fabric& fabric, SwitchIndex sm, Installed start,
                                          const Lfts& end) {
    const std::vector<WireRecord> packets = writes_and_answers_in(recording);
    std::vector<Installed> tables{std::move(start)};
    const std::set<std::uint32_t> lost = lost_writes(packets, fabric, sm, end);
    std::set<std::uint32_t> unanswered;
    std::chrono::steady_clock::time_point last_answer;
    for (const WireRecord& packet : packets) {
        const umad_smp& smp = packet.smp;
        if (lost.contains(id_of(packet.smp))) continue;
        if (!packet.is_sent) {
            if (unanswered.erase(id_of(packet.smp)) > 0) last_answer = packet.time;
            continue;
        }
        if (unanswered.empty() && packet.time - last_answer >= stage_pause)
            tables.push_back(tables.back());
        const SwitchIndex at = destination_of(smp, fabric, sm);
        unanswered.insert(id_of(packet.smp));
        write_block(packet, at, tables.back());
    }
    return tables;
}

std::vector<WireRecord> applied_writes_in(std::span<const WireRecord> recording) {
    std::map<std::uint32_t, WireRecord> sent;
    std::vector<WireRecord> applied;
    for (const WireRecord& packet : writes_and_answers_in(recording)) {
        if (packet.is_sent) {
            sent[id_of(packet.smp)] = packet;
        } else if (const auto write = sent.extract(id_of(packet.smp)); write && !packet.is_void) {
            applied.push_back(write.mapped());
            applied.back().time = packet.time;
        }
    }
    return applied;
}

}  // namespace ibweave::testing
