// Package pbqp solves partitioned Boolean quadratic problems.
package pbqp
