import torch


def inputs():
    return torch.randn(64, 256, device="cuda"), torch.randn(256, 256, device="cuda") / 16


def recur(state, weights):
    for _ in range(20):
        state = torch.tanh(state @ weights) + 0.1
    return state


if __name__ == "__main__":
    state, weights = inputs()
    for _ in range(20):
        state = recur(state, weights)
    state.cpu()
