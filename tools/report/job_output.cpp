#include "tools/report/job_output.hpp"

#include "support/sequences.hpp"
#include "support/text.hpp"

namespace ibweave {

namespace {

constexpr std::size_t most_jobs_printed = 10;
constexpr std::size_t most_links_listed = 16;

struct JobPattern {
    const char* key;
    const char* words;
    Pace JobPace::*pace;
};
constexpr std::array job_patterns{JobPattern{"ring", "ring", &JobPace::flows},
                                  JobPattern{"all_to_all", "all-to-all", &JobPace::all_to_all}};

Json pace_json(const Assessment& assessment, const Pace& pace) {
    Json object{
        {"pace", pace.share}, {"limiting_links", Json::array()}, {"shared_with", Json::array()}};
    for (const LinkIndex link :
         std::span(pace.limits).first(std::min(pace.limits.size(), most_links_listed)))
        object["limiting_links"].push_back(link_json(assessment.fabric, link));
    for (const std::size_t rival : pace.rivals)
        object["shared_with"].push_back(assessment.jobs[rival].name);
    return object;
}

}  // namespace

Json jobs_json(const Assessment& assessment) {
    if (assessment.paces.empty()) return nullptr;
    Json object;
    for (const JobPattern& pattern : job_patterns)
        object[pattern.key] = mean_pace(assessment.jobs, assessment.paces, pattern.pace);
    for (std::size_t index = 0; index < assessment.jobs.size(); ++index) {
        Json job{{"name", assessment.jobs[index].name},
                 {"nodes", assessment.jobs[index].node_count}};
        for (const JobPattern& pattern : job_patterns)
            job[pattern.key] = pace_json(assessment, assessment.paces[index].*pattern.pace);
        object["list"].push_back(std::move(job));
    }
    return object;
}

std::vector<std::string> describe_job(const Assessment& assessment, std::size_t job,
                                      const Assessment* ours) {
    std::vector<std::string> lines;
    for (const JobPattern& pattern : job_patterns) {
        const Pace& pace = assessment.paces[job].*pattern.pace;
        std::string& line =
            lines.emplace_back(fmt::format("{} {:.0f}%", pattern.words, 100 * pace.share));
        if (ours != nullptr && !ours->paces.empty())
            line += fmt::format(" (ibweave {:.0f}%)", 100 * (ours->paces[job].*pattern.pace).share);
        if (pace.share < 1)
            line += ", held back by " + describe_limit(assessment.fabric, assessment.jobs, pace);
    }
    return lines;
}

void print_jobs(const Assessment& assessment, const Assessment* ours) {
    const std::vector<JobPace>& paces = assessment.paces;
    if (paces.empty()) return;
    print_row("Jobs",
              "{}; their rings get {:.0f}% of the hosts' rate, and their all-to-alls {:.0f}%",
              paces.size(), 100 * mean_pace(assessment.jobs, paces, &JobPace::flows),
              100 * mean_pace(assessment.jobs, paces, &JobPace::all_to_all));
    const auto slowest = [&](std::size_t job) {
        return std::min(paces[job].flows.share, paces[job].all_to_all.share);
    };
    std::size_t printed = 0;
    for (const std::size_t job : sorted_indices(paces.size(), std::less{}, slowest)) {
        if (slowest(job) == 1) return;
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
