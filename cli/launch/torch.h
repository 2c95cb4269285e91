#ifndef LW_CLI_LAUNCH_TORCH_H
#define LW_CLI_LAUNCH_TORCH_H

/* Makes every Python that starts from now on load the PyTorch adapter when it imports torch.
 * Returns CLI_OK, or prints the cause and returns CLI_ERROR. */
int cli_torch_inject(void);

#endif
