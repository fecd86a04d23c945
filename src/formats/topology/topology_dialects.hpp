#pragma once

#include "formats/text/line_reader.hpp"
#include "formats/topology/node_records.hpp"

namespace ibweave {

// For each format: whether a line begins like one of its records, and the reader, which skips all
// other lines.

/// The output of ibnetdiscover, plain or grouped, or of ibdiagnet in that spelling.
bool is_ibnetdiscover(std::string_view line);
std::vector<NodeRecord> read_ibnetdiscover(LineReader& lines);

/// The net files that are written by hand for ibsim. Nodes get the GUIDs that ibsim gives them.
bool is_ibsim_net(std::string_view line);
std::vector<NodeRecord> read_ibsim_net(LineReader& lines);

/// `ibnetdiscover -p`.
bool is_port_report(std::string_view line);
std::vector<NodeRecord> read_port_report(LineReader& lines);

/// OpenSM's opensm-subnet.lst, and ibdiagnet's file of the same kind.
bool is_subnet_list(std::string_view line);
std::vector<NodeRecord> read_subnet_list(LineReader& lines);

/// `iblinkinfo`, with or without `-l`.
bool is_link_info(std::string_view line);
std::vector<NodeRecord> read_link_info(LineReader& lines);

/// ibdiagnet's db_csv.
bool is_diagnostic_database(std::string_view line);
std::vector<NodeRecord> read_diagnostic_database(LineReader& lines);

}  // namespace ibweave
