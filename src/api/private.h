/* What adapters may use beyond the public API. Not installed, and free to change: an adapter is
 * built with the library that it runs against. */
#ifndef LW_API_PRIVATE_H
#define LW_API_PRIVATE_H

/* Records a fact about the run, such as ("model", "resnet50.onnx"). The last value of a key wins.
 */
void lapwing_private_fact(const char *key, const char *value);

/* Records a warning. `code` is a stable snake_case word, and `message` names the remedy. */
void lapwing_private_warn(const char *code, const char *message);

/* Says which candidate of a benchmark this process runs, by the name that the trial gives it.
 * Call it before the first phase. Its phases and scopes are then kept apart from the others'. */
void lapwing_private_candidate(const char *name);

#endif
