package sumo

import (
	"fmt"
	"strconv"

	"github.com/tracekit/tracekit/capture/internal/traci"
	"github.com/tracekit/tracekit/schema"
)

// SUMO's running totals. Version 1.15 has none, and answers with an empty text.
const (
	totalTeleports  = "stats.teleports.total"
	totalCollisions = "stats.safety.collisions"
)

// incidentCounter counts teleports, collisions and persons, which no frame shows. Its query must
// follow every step command, because at the next one SUMO forgets the events that it has gathered.
type incidentCounter struct {
	query traci.Message
	// hasTotals is false where teleports and collisions must be added up from events.
	hasTotals bool
	now       incidentCounts
	atBegin   incidentCounts
}

type incidentCounts struct{ teleports, collisions, persons int64 }

func newIncidentCounter(sim *Simulation) (*incidentCounter, error) {
	var totals traci.Message
	totals.GetParameter(totalTeleports)
	totals.GetParameter(totalCollisions)
	reply := sim.conn.Ask(&totals)
	teleports, collisions := reply.Text(traci.Simulation), reply.Text(traci.Simulation)
	if disconnected(reply.Err()) {
		return nil, reply.Err()
	}

	c := &incidentCounter{hasTotals: reply.Err() == nil && teleports != ""}
	c.query.Get(traci.Simulation, traci.DepartedPersons, "")
	if !c.hasTotals {
		c.query.Get(traci.Simulation, traci.StartedTeleports, "")
		c.query.Get(traci.Simulation, traci.CollidingVehicles, "")
		return c, nil
	}
	c.query.Append(&totals)
	return c, c.setTotals(teleports, collisions)
}

// read takes the reply to the query.
func (c *incidentCounter) read(reply *traci.Reply) error {
	c.now.persons += int64(reply.Int(traci.Simulation))
	if !c.hasTotals {
		c.now.teleports += int64(reply.Int(traci.Simulation))
		c.now.collisions += int64(reply.Int(traci.Simulation)+1) / 2 // both vehicles are listed
		return reply.Err()
	}
	teleports, collisions := reply.Text(traci.Simulation), reply.Text(traci.Simulation)
	if reply.Err() != nil {
		return reply.Err()
	}
	return c.setTotals(teleports, collisions)
}

func (c *incidentCounter) setTotals(teleports, collisions string) (err error) {
	c.now.teleports, err = strconv.ParseInt(teleports, 10, 64)
	if err == nil {
		c.now.collisions, err = strconv.ParseInt(collisions, 10, 64)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", traci.ErrMalformed, err)
	}
	return nil
}

// begin leaves out what has happened so far, except the persons who are still on their way.
func (c *incidentCounter) begin(sim *Simulation) error {
	c.atBegin = c.now
	// To ask for persons has SUMO set up its pedestrian model, so a run that can have none is not asked.
	if c.now.persons == 0 && sim.options["load-state"] == "" {
		return nil
	}
	var m traci.Message
	m.Get(traci.Person, traci.IDList, "")
	reply := sim.conn.Ask(&m)
	c.atBegin.persons -= int64(len(reply.Texts(traci.Person)))
	return reply.Err()
}

func (c *incidentCounter) sinceBegin() *schema.Incidents {
	return &schema.Incidents{
		Teleports:   new(c.now.teleports - c.atBegin.teleports),
		Collisions:  new(c.now.collisions - c.atBegin.collisions),
		Pedestrians: c.now.persons - c.atBegin.persons,
	}
}
