#pragma once

#include "formats/state/state_file.hpp"
#include "plan/epoch.hpp"

namespace ibweave {

/// Which master the SM's own port still names, when that SM takes charge.
enum class LastMaster : std::uint8_t { Unknown, ThisPort, AnotherPort };

/// Which drains are asked for, and by whom: the policy's, corrected by what a former master did.
class DrainLedger {
public:
    /// Who wrote the state that an SM starts from.
    enum class Author : std::uint8_t { ThisSm, Another };

    void resume(const std::optional<StoredState>& stored, Author author, LastMaster last);
    bool is_resuming() const { return resumption_.has_value(); }

    // For these two, `policy` is null while no good one has been read.

    /// Ends the resumption, by a comparison of the state, if there is one, with the switches.
    void take_over(const Observation& observation, const UnicastState* state,
                   const std::vector<std::string>* policy);

    /// The drains for the next sweep.
    std::vector<std::string> decide(const Observation& observation,
                                    const std::vector<std::string>* policy,
                                    std::vector<std::string>& causes);

    /// A drain counts as done from the confirmation of a sweep, until the commit of one without it.
    void note_commit(const Sweep& sweep);
    void note_confirmation(const Sweep& sweep);

    const DrainRecord& record() const { return record_; }

private:
    struct Resumption {
        Author author;
        LastMaster last;
    };

    void follow(const Observation& observation, const std::vector<std::string>& policy);
    void replace_asked(std::vector<StoredDrain> next);

    DrainRecord record_;
    std::optional<Resumption> resumption_;  ///< Until the switches' tables have been seen.
};

}  // namespace ibweave
