//! Rebuilds the macros, and with them every kernel, when NVRTC or the architectures change.

fn main() {
    warpproof_compiler::nvrtc::watch();
}
