#pragma once

#include <string>

#include "formats/text/output_directory.hpp"

namespace ibweave {

/// Writes `files`, and notes that the LFT dump, the LIDs and the state among them belong together.
/// If that cannot be noted, they are only slower to read.
void write_stamped_tables(const std::string& directory, std::span<const OutputFile> files);

/// Whether none of the three has been changed, replaced or copied since. The caller holds the lock.
bool tables_are_as_stamped(const std::string& directory);

}  // namespace ibweave
