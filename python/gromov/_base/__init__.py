"""What every other layer uses: conversion, extras, progress, atomic files and the version."""
