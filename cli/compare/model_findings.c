/* Notes how far a candidate's results are from the base's. A model that is faster for being wrong
 * would otherwise pass without a word. */
#include "cli/compare/steps.h"
#include "cli/compare/words.h"

#include "render/document/units.h"

#include <string.h>

static void note_predictions(struct cli_comparison *comparison, const struct lw_predictions *found)
{
    struct cli_label name = cli_label_of_text(found->candidate);
    if (found->unknown)
        cli_warn(comparison, "predictions_differ",
                 cli_keep_formatted(comparison, "The predictions of \"%s\" were not compared: %s.",
                                    name.text, found->unknown));
    else if (found->agreeing < found->positions || found->mean_divergence != 0)
        cli_warn(comparison, "predictions_differ",
                 cli_keep_formatted(comparison,
                                    "\"%s\" predicts the same next token as the base at %s of %s "
                                    "positions, with a mean KL divergence of %s nats.",
                                    name.text, lw_units_share(lw_predictions_agreement(found)).text,
                                    lw_units_count(found->positions).text,
                                    lw_units_value(found->mean_divergence).text));
}

static void note_outputs(struct cli_comparison *comparison, const struct lapwing_profile *profile,
                         const char *label)
{
    double largest = 0;
    bool has_nonfinite = false;
    for (size_t i = 0; i < profile->output_count; i++) {
        const struct lw_output *output = &profile->outputs[i];
        if (output->unknown || strcmp(output->candidate, label) != 0)
            continue;
        largest = fmax(largest, output->largest);
        has_nonfinite |= output->nonfinite > 0;
    }
    if (largest > 0 || has_nonfinite)
        cli_warn(comparison, "outputs_differ",
                 cli_keep_formatted(comparison,
                                    "The outputs of \"%s\" differ from the base's by %s%s.",
                                    cli_label_of_text(label).text,
                                    has_nonfinite ? "a NaN or an infinity" : "at most ",
                                    has_nonfinite ? "" : lw_units_value(largest).text));
}

void cli_note_model_findings(struct cli_comparison *comparison,
                             const struct lapwing_profile *profile, const char *label)
{
    if (lw_profile_model_trial(profile) != lw_profile_comparison(profile))
        return;
    for (size_t i = 0; i < profile->prediction_count; i++)
        if (strcmp(profile->predictions[i].candidate, label) == 0)
            note_predictions(comparison, &profile->predictions[i]);
    note_outputs(comparison, profile, label);
}
