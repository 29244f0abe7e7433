//! A fast drop-in for `kustomize build`, byte for byte.
