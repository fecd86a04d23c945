#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ibweave {

/// Each setting is measured with the seeds from 1 to this.
inline constexpr std::uint64_t seed_count = 10;
/// For choices that have to be made by trial. It enters no figure.
inline constexpr std::uint64_t pilot_seed = 0;

/// What a claim says of a figure.
struct Expectation {
    enum class Kind : std::uint8_t {
        Above,
        Below,
        Equal,
        Always,  ///< It reaches the threshold with every seed.
    };

    Kind kind = Kind::Above;
    double threshold = 1;
};

inline constexpr Expectation below_one{Expectation::Kind::Below};
inline constexpr Expectation equal_to_one{Expectation::Kind::Equal};
inline constexpr Expectation always_one{Expectation::Kind::Always};

constexpr Expectation above(double threshold) {
    return {Expectation::Kind::Above, threshold};
}

enum class Role : std::uint8_t {
    Test,
    Undefined,       ///< A test of something that the abstract does not define.
    Aside,           ///< Beyond what is claimed, so it does not count.
    HoldingControl,  ///< It is made so that the claim has to hold.
    FailingControl,  ///< It is made so that the claim must not.
};

struct Setting {
    std::string name;
    Expectation expected;
    Role role = Role::Test;
    bool is_chosen_later = false;  ///< After earlier runs had been seen.
    std::string question;          ///< Settings with the same one are readings of one rival.
};

struct Sample {
    double figure = 0;
    std::optional<double> limit;  ///< The figure of a scheme that reached the bound.
};

struct Design {
    using Measure = std::function<Sample(std::uint64_t seed)>;

    std::string figure;
    std::string bound;
    std::vector<std::pair<Setting, Measure>> settings;

    void add(Setting setting, Measure measure) {
        settings.emplace_back(std::move(setting), std::move(measure));
    }
};

/// A small design has smaller fabrics and shorter runs, and says nothing of the claim.
enum class Size : std::uint8_t { Small, Full };

struct Experiment {
    std::string_view name;
    std::string_view claim;
    Design (*design)(Size);
};

/// A `measure` that several settings can share, as it runs only once for each seed.
template <typename Measure>
auto remembered(Measure measure) {
    struct Slot {
        std::mutex mutex;
        std::optional<decltype(measure(pilot_seed))> result;
    };
    return [measure,
            slots = std::make_shared<std::array<Slot, seed_count + 1>>()](std::uint64_t seed) {
        Slot& slot = slots->at(seed);
        const std::lock_guard lock(slot.mutex);
        if (!slot.result) slot.result = measure(seed);
        return *slot.result;
    };
}

}  // namespace ibweave
