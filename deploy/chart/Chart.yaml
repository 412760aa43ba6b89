apiVersion: v2
name: assize
description: An online judge and autograder that needs no privileged pod
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.25.0-0"
