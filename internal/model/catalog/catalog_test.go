package catalog

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestImagesAreKnownByTheirNames(t *testing.T) {
	for want, images := range map[Image]string{
		{Manager: "apt"}:                `ubuntu ubuntu:20.04 ubuntu:24.04 debian:10 debian:12-slim`,
		{}:                              `gcc:7 gcc:14 rust:1-bookworm ghcr.io/alpine/own:1 nvidia/cuda:12.4.0-devel-ubuntu22.04 registry:5000/own`,
		{Manager: "apt", OldLibc: true}: `ubuntu:18.04 docker.io/library/ubuntu:16.04@sha256:00 ubuntu:bionic-20230530 i386/debian:9 debian:stretch-slim`,
		{OldLibc: true}:                 `gcc:4.9 golang:1.16-stretch nvidia/cuda:11.0.3-devel-ubuntu18.04`,
		{Manager: "apk", Musl: true}:    `alpine alpine:3.20 rust:alpine golang:1.26-alpine3.22 quay.io/pypa/musllinux_1_2_x86_64`,
		{Manager: "dnf"}:                `fedora:41 rockylinux:8 amazonlinux:2023 quay.io/centos/centos:stream9 quay.io/pypa/manylinux_2_28_x86_64`,
		{Manager: "dnf", OldLibc: true}: `centos:7 centos:centos7.9.2009 amazonlinux:2 quay.io/pypa/manylinux2014_x86_64:latest`,
	} {
		for image := range strings.FieldsSeq(images) {
			assert.Equal(t, want, Get().Image(image), image)
		}
	}
}
