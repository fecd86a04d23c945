#pragma once

#include <iosfwd>
#include <string>

#include "fabric/fabric.hpp"
#include "tables/lfts.hpp"
#include "tables/lid_map.hpp"

namespace ibweave {

inline constexpr const char* lft_dump_name = "opensm-lfts.dump";

/// Room for 16,000 tables that each name the owners of all LIDs.
inline constexpr unsigned most_gibibytes_of_tables = 128;

/// In a heading of write_lfts_file, this stands in the place of the range of LIDs.
inline constexpr std::string_view by_port_guid = "by port GUID";

struct LftDump {
    LidMap lids;
    Lfts lfts;
};

/// Reads the LFTs of opensm-lfts.dump, opensm.fdbs, ibroute, dump_fts or write_lfts_file for
/// `fabric`, skipping those of switches that it lacks. A port's LIDs are those in `records`, or
/// else those that the file's comments give it, or else its own, if they are free. Throws
/// InputError.
LftDump read_lft_dump(std::istream& input, const std::string& file_name, const Fabric& fabric,
                      const LidRecords& records = {});

/// Writes an entry for each LID that has an owner, as OpenSM does. With `compact`, only the first
/// table names the owners.
void write_lft_dump(std::ostream& output, const Fabric& fabric, const LidMap& lids,
                    const Lfts& tables, bool compact);

/// The same as an lfts_file that is safe to load whichever ports are there. OpenSM writes past the
/// end of its table for a LID above those in use, so these entries give only a port's GUID and an
/// offset. It adds the port's base LID, or for an absent port nothing.
void write_lfts_file(std::ostream& output, const Fabric& fabric, const LidMap& lids,
                     const Lfts& tables);

}  // namespace ibweave
