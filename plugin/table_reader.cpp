#include "plugin/table_reader.hpp"

#include <fmt/format.h>

#include "plugin/lft_blocks.hpp"
#include "plugin/live_fabric.hpp"
#include "plugin/mft_blocks.hpp"
#include "support/stopwatch.hpp"

namespace ibweave {

namespace {

using Outcome = Courier::Outcome;

/// A switch that has been reset forwards no unicast. But an SM may have written its MFT and died
/// before it set the top. One that is new to OpenSM may have been anywhere.
void note_discovery(const osm_switch_t& live, SwitchRecord& record) {
    // The fault may have been that of its directed route, which is a new one now.
    if (record.reach == SwitchRecord::Reach::Lost) {
        record.ignored.clear();
        record.reach = SwitchRecord::Reach::Retried;
    }
    if (top_of(live) == 0 && record.ignored.empty())
        record = {.unread = {Attribute::Mft}};
    else if (top_of(live) == 0 || live.lft_size == 0)
        record.unread = {Attribute::Lft, Attribute::Mft};
}

class TableReader {
public:
    TableReader(osm_opensm_t& opensm, Courier& courier) : courier_(courier) {
        for_each_in<osm_switch_t>(opensm.subn.sw_guid_tbl, [&](const osm_switch_t& live) {
            if (!is_discovered(live)) return;
            note_discovery(live, courier.record_of(live));
            if (opensm.subn.opt.disable_multicast != 0)
                courier.record_of(live).unread.erase(Attribute::Mft);
            switches_.push_back(&live);
        });
    }

    std::size_t read_lfts() {
        Smps queue = ask(Attribute::Lft, ask_for_lft);
        const std::size_t blocks = queue.size();
        deliver(std::move(queue));
        take_for_read(Attribute::Lft);
        return blocks;
    }

    /// Up to the last block that is known to be in use, and then to one that is empty in all.
    void read_mfts() {
        deliver(ask(Attribute::Mft, [](const auto& live, const SwitchRecord& record, Smps& queue) {
            for (const auto& [id, content] : record.unconfirmed) {
                if (id.attribute == Attribute::Mft) queue.push_back({&live, id});
            }
        }));
        for (int block = 0; block == 0 || block <= last_mft_block_in_use() + 1; ++block) {
            const auto ask_if_unread = [&](const auto& live, const auto& record, Smps& queue) {
                if (record.unread.contains(Attribute::Mft)) ask_for_mft_block(live, block, queue);
            };
            if (!deliver(ask(Attribute::Mft, ask_if_unread))) break;
        }
        take_for_read(Attribute::Mft);
    }

    std::optional<Outcome> outcome;

private:
    template <typename Ask>
    Smps ask(Attribute table, Ask ask_switch) const {
        Smps queue;
        for (const osm_switch_t* live : switches_) {
            const SwitchRecord& record = courier_.record_of(*live);
            if (!record.ignores(table)) ask_switch(*live, record, queue);
        }
        return queue;
    }

    /// False if there is no point in going on.
    bool deliver(Smps queue) {
        if (queue.empty() || outcome == Outcome::Interrupted) return false;
        outcome =
            std::max(outcome.value_or(Outcome::Confirmed), courier_.deliver(std::move(queue)));
        return outcome != Outcome::Interrupted;
    }

    void take_for_read(Attribute table) const {
        for (const osm_switch_t* live : switches_) {
            SwitchRecord& record = courier_.record_of(*live);
            if (outcome != Outcome::Interrupted && !record.ignores(table))
                record.unread.erase(table);
        }
    }

    int last_mft_block_in_use() const {
        int last = -1;
        for (const osm_switch_t* live : switches_)
            last = std::max(last, last_mft_block(*live, courier_.record_of(*live)));
        return last;
    }

    Courier& courier_;
    std::vector<const osm_switch_t*> switches_;
};

}  // namespace

std::optional<Outcome> read_tables(osm_opensm_t& opensm, Courier& courier, const Log& log) {
    Stopwatch stopwatch;
    TableReader reader(opensm, courier);
    const std::size_t blocks = reader.read_lfts();
    if (reader.outcome == Outcome::Confirmed)
        log(Notice::Information, fmt::format("read {} LFT blocks from the switches in {:.3f} s",
                                             blocks, stopwatch.lap()));
    reader.read_mfts();
    if (reader.outcome == Outcome::Interrupted)
        log(Notice::LftsUnread, "the tables could not all be read, as the fabric has changed");
    return reader.outcome;
}

bool are_tables_known(const osm_subn_t& subnet, const SwitchRecords& records) {
    bool are_known = true;
    for_each_in<osm_switch_t>(subnet.sw_guid_tbl, [&](const osm_switch_t& live) {
        const auto found = records.find(guid_of(live));
        if (found == records.end()) {
            are_known = false;
            return;
        }
        const SwitchRecord& record = found->second;
        const auto is_open = [&](Attribute table) { return !record.ignores(table); };
        are_known &= std::ranges::none_of(record.unread, is_open) &&
                     std::ranges::none_of(record.unconfirmed, [&](const auto& sent) {
                         return sent.first.attribute == Attribute::Lft && is_open(Attribute::Lft);
                     });
    });
    return are_known;
}

}  // namespace ibweave
