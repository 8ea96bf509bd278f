apiVersion: v2
name: lieutenant-shim-crds
description: The CustomResourceDefinitions of lieutenant-shim, and the policy that guards them. Install it once for each cluster.
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.30.0-0"
