package kafka

import "time"

func (s *Sink) SetTransactionTimeout(timeout time.Duration) { s.transactionTimeout = timeout }
