#include "tools/report/job_output.hpp"

#include "support/sequences.hpp"
#include "support/text.hpp"

namespace ibweave {

namespace {

constexpr std::size_t most_jobs_printed = 10;
constexpr std::size_t most_links_listed = 16;

Json pace_json(const Assessment& assessment, const Pace& pace) {
    Json object{{"pace", pace.share},
                {"alone", pace.alone},
                {"cabling_allows", pace.allowed},
                {"limiting_links", Json::array()},
                {"shared_with", Json::array()}};
    for (const LinkIndex link :
         std::span(pace.limits).first(std::min(pace.limits.size(), most_links_listed)))
        object["limiting_links"].push_back(link_json(assessment.fabric, link));
    for (const std::size_t rival : pace.rivals)
        object["shared_with"].push_back(assessment.jobs[rival].name);
    return object;
}

}  // namespace

Json paces_json(const Paces& paces) {
    Json object;
    for (const JobPattern pattern : job_patterns) object[pattern_keys[pattern]] = paces[pattern];
    return object;
}

Json jobs_json(const Assessment& assessment) {
    if (assessment.paces.empty()) return nullptr;
    Json object = paces_json(mean_paces(assessment.jobs, assessment.paces));
    if (assessment.ignores_other_jobs) object["ignores_other_jobs"] = true;
    for (std::size_t index = 0; index < assessment.jobs.size(); ++index) {
        Json job{{"name", assessment.jobs[index].name},
                 {"nodes", assessment.jobs[index].node_count},
                 {"slow", assessment.paces[index].worst().is_slow()}};
        for (const JobPattern pattern : job_patterns)
            job[pattern_keys[pattern]] =
                pace_json(assessment, assessment.paces[index].patterns[pattern]);
        object["list"].push_back(std::move(job));
    }
    return object;
}

std::vector<std::string> describe_job(const Assessment& assessment, std::size_t job,
                                      const Assessment* ours) {
    std::vector<std::string> lines;
    for (const JobPattern pattern : job_patterns) {
        const Pace& pace = assessment.paces[job].patterns[pattern];
        std::string& line = lines.emplace_back(describe_pace(pattern, pace.share));
        if (ours != nullptr && !ours->paces.empty())
            line +=
                fmt::format(" (ibweave {:.0f}%)", 100 * ours->paces[job].patterns[pattern].share);
        if (pace.allowed < 1)
            line += fmt::format(", where the cabling allows {:.0f}%", 100 * pace.allowed);
        if (pace.share < 1)
            line += ", held back by " + describe_limit(assessment.fabric, assessment.jobs, pace);
    }
    return lines;
}

void print_jobs(const Assessment& assessment, const Assessment* ours) {
    const std::vector<JobPace>& paces = assessment.paces;
    if (paces.empty()) return;
    print_row("Jobs", "{}; of the hosts' rate they get: {}", paces.size(),
              describe_paces(mean_paces(assessment.jobs, paces)));
    if (assessment.ignores_other_jobs)
        print_row("", "other jobs are ignored, and may share its links; --jobs takes all of them");
    const auto share_of_allowed = [&](std::size_t job) {
        return paces[job].worst().share / paces[job].worst().allowed;
    };
    std::size_t printed = 0;
    for (const std::size_t job : sorted_indices(paces.size(), std::less{}, share_of_allowed)) {
        if (!paces[job].worst().is_slow()) return;
        if (printed++ == most_jobs_printed) {
            print_row("", "...; --json lists all");
            return;
        }
        print_row("Slow job", "{}, on {} nodes", quote(assessment.jobs[job].name),
                  assessment.jobs[job].node_count);
        for (const std::string& line : describe_job(assessment, job, ours))
            print_row("", "  " + line);
    }
}

}  // namespace ibweave
