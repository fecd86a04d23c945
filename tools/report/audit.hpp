#pragma once

#include "audit/cabling.hpp"
#include "tables/table_set.hpp"
#include "tools/common/inputs.hpp"
#include "tools/report/assessment.hpp"

#include <memory>

namespace ibweave {

struct CheckOptions {
    FabricSource fabric;
    TableSource tables;
    std::shared_ptr<const JobList> jobs;
    bool steer_paths = false;
    std::string jobs_file;
    std::vector<std::string> plans;
    bool no_compare = false;
    bool ignore_speeds = false;
    unsigned threads = 0;
    bool json = false;
};

/// Throws InputError if writing `out` would replace one of the files that are read.
void require_other_than_inputs(const std::string& out, const CheckOptions& options);

/// `fabric` must outlive it.
struct AssessedTables {
    AssessedTables(const Fabric& fabric, TableSet given, const CheckOptions& options);
    AssessedTables(const AssessedTables&) = delete;
    AssessedTables& operator=(const AssessedTables&) = delete;

    TableSet tables;
    Assessment assessment;
};

/// A fabric's cabling, the tables that it has, and those that it could have.
struct Audit {
    explicit Audit(const CheckOptions& options);
    Audit(const Audit&) = delete;
    Audit& operator=(const Audit&) = delete;

    Fabric fabric;
    CablingAudit cabling;
    std::unique_ptr<AssessedTables> theirs;  ///< Null if no tables were named.
    std::unique_ptr<AssessedTables> ours;    ///< Null if not wanted, or if routing has failed.
};

/// One figure of both sets of tables. A value is empty where there is none.
struct Contrast {
    std::string label;
    std::string theirs;
    std::string ours;
};

std::vector<Contrast> contrast(const Audit& audit);

}  // namespace ibweave
